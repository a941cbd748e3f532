#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;

    /// <summary>
    /// One decision's Monte Carlo tree search. It takes Python's steps in Python's order.
    /// The tree holds sequences of (seat, action), not states. Each simulation starts from a fresh
    /// redeal and draws its own chance, so one node averages over all that the searcher cannot know.
    /// </summary>
    sealed class Mcts<TState, TAction> where TAction : notnull
    {
        const int DefaultSims = 100, Horizon = 1000, NoReach = 1 << 30, MostDepth = 256, MostNodes = 1 << 22, BlindAfter = 4;

        /// <summary>Seats that choose together would otherwise fall into step and try only a few pairs of actions.</summary>
        const double JointNoise = 0.15;

        sealed class Node
        {
            public readonly int Seat;
            public readonly object Identity;
            public readonly List<Node> Children = new();
            public int Visits;

            /// <summary>How often its action was available, which varies with the deal.</summary>
            public int Offered;

            /// <summary>The sum of the scores that its seat got.</summary>
            public double Reward;

            public Node(int seat, object identity) => (Seat, Identity) = (seat, identity);

            public bool IsFor(int seat, object identity) => Seat == seat && Identity.Equals(identity);
        }

        readonly Game<TState, TAction> game;
        readonly Judge<TState, TAction> judge;
        readonly Budget budget;
        readonly Tick<TState, TAction> tick;
        readonly Rng chance, rng;
        readonly Func<int, int, int> rollout;
        readonly int player, depth;
        readonly double sims, curiosity;
        readonly Node root = new(-1, "");
        readonly List<Node> path = new();

        /// <summary>After this many ticks beyond the tree, the judge scores a simulation.</summary>
        readonly int reach = NoReach;

        Node node;
        int size = 1, cutShort;
        bool noisy;

        /// <summary>The simulation has reached something new, and goes on at random.</summary>
        bool leaving;

        public Mcts(Judge<TState, TAction> judge, int player, Budget budget, int seed, bool hasFeatures)
        {
            (game, this.judge, this.player, this.budget, node) = (judge.Game, judge, player, budget, root);
            var options = judge.Personality.Options;
            sims = options["sims"] > 0 ? options["sims"] : options["nodes"];
            if (sims + options["seconds"] == 0) sims = DefaultSims;
            budget.Limit(sims, options["seconds"]);
            (depth, curiosity) = ((int)options["depth"], options["exploration"] * options["exploration"]);
            if (hasFeatures) reach = judge.Personality.HasTaste ? (int)options["rollout"] : depth > 0 ? depth : NoReach;
            tick = new(game, new Rng(seed, Rng.SeatOrder));
            (chance, rng) = (new Rng(seed, Rng.Chance), new Rng(seed, Rng.FirstBot + game.Players));
            rollout = Tick<TState, TAction>.RandomSeats(Enumerable.Range(Rng.FirstBot, game.Players).Select(stream => new Rng(seed, stream)).ToArray());
        }

        /// <summary>No simulation reached an outcome, so the search gave up.</summary>
        public bool Blind { get; private set; }

        /// <returns>Choices with their visits as their values, the best first.</returns>
        public async ValueTask<List<(Choice<TAction> Choice, double Value)>> Run(TState state, List<Choice<TAction>> choices)
        {
            // A low level would otherwise pick among the few actions that it had tried.
            double limit = Math.Max(budget.Nodes, Math.Min(2 * choices.Count, sims));
            for (long done = 1; done <= limit && !Blind; done++)
            {
                Simulate(state);
                Blind = depth == 0 && cutShort == done && done >= BlindAfter;
                if (budget.NeedsPause) await budget.Pause();
                if (budget.IsOutOfTime) break;
            }
            var identities = choices.ConvertAll(choice => choice.Identity);
            return root.Children
                .Where(child => child.Seat == player && child.Visits > 0 && identities.Contains(child.Identity))
                .OrderByDescending(child => child.Visits)
                .ThenByDescending(child => child.Reward / child.Visits)
                .Select(child => (choices[identities.IndexOf(child.Identity)], (double)child.Visits))
                .ToList();
        }

        void Simulate(TState from)
        {
            var state = game.Redeal(game.Copy(from), player, chance);
            (node, leaving) = (root, false);
            path.Clear();
            int count = tick.Open(state);
            if (count == 1 || (count > 1 && !tick.Together)) count = BeginWithPlayer(count);
            for (int ticks = 0, horizon = depth > 0 ? depth : Horizon; count > 0 && ticks < horizon; ticks++)
            {
                bool inTree = !leaving;
                int acting = inTree ? PollInTree(count) : tick.Poll(count, rollout);
                if (inTree && leaving) horizon = Math.Min(horizon, ticks + 1 + reach);
                for (int index = 0; index < acting; index++) state = game.Apply(state, tick.Seats[index], tick.Picks[index], chance);
                count = tick.Open(state);
            }
            var valueFor = Score(state, count);
            foreach (var visited in path)
            {
                visited.Visits++;
                visited.Reward += valueFor(visited.Seat);
            }
        }

        /// <summary>The searcher has been asked, so every seat ahead of it has waited.</summary>
        int BeginWithPlayer(int count)
        {
            if (tick.Offers[player].Count > 0 && !tick.MayWait[player])
            {
                tick.Seats[0] = player;
                return 1;
            }
            int ahead = 0;
            while (ahead < count - 1 && tick.Seats[ahead] != player) ahead++;
            Array.Copy(tick.Seats, ahead, tick.Seats, 0, count - ahead);
            return count - ahead;
        }

        /// <summary>Have the seats choose by the tree, and move to the node for their choices.</summary>
        int PollInTree(int count)
        {
            int since = path.Count;
            noisy = count > 1 && tick.Together;
            int acting = tick.Poll(count, Pick);
            if (leaving) return acting;
            node = path[noisy ? since : path.Count - 1];
            // Link nodes, under seats that do not exist, lead to a joint choice's subtree.
            for (int index = since + 1; noisy && index < path.Count; index++)
                node = node.Children[PlaceOf(game.Players + path[index].Seat, path[index].Identity, 0)];
            return acting;
        }

        /// <summary>The index of the option with the highest upper confidence bound, or of one not tried yet.</summary>
        int Pick(int seat, int count)
        {
            if (size + count >= MostNodes || path.Count >= MostDepth)
            {
                leaving = true;
                return rng.RandRange(count);
            }
            int forced = noisy && rng.Random() < JointNoise ? rng.RandRange(count) : -1, offset = -1, place = -1;
            bool fresh = node.Children.Count == 0;
            var (best, bestIndex, bestBound) = (root, 0, -1.0);
            var options = Choice<TAction>.All(tick.Offers[seat], tick.MayWait[seat]);
            for (int index = 0; index < count; index++)
            {
                object identity = options[index].Identity;
                place = fresh ? Add(seat, identity) : PlaceOf(seat, identity, place + 1);
                var child = node.Children[place];
                child.Offered++;
                if (offset < 0 && index != forced && child.Visits == 0) offset = rng.RandRange(count);
                double bound = index == forced ? double.PositiveInfinity
                    : child.Visits > 0 ? Bound(child)
                    : 1e9 + (index - offset + count) % count;
                if (bound > bestBound) (best, bestIndex, bestBound) = (child, index, bound);
            }
            path.Add(best);
            leaving |= best.Visits == 0;
            return bestIndex;
        }

        double Bound(Node child)
        {
            // Cut short, since runtimes disagree on a logarithm's last bit.
            double logarithm = Math.Floor(Math.Log(child.Offered) * 65536) / 65536;
            return (child.Reward + Math.Sqrt(curiosity * logarithm * child.Visits)) / child.Visits;
        }

        /// <summary>Where the current node's child for this action is, after adding it if it is new.</summary>
        int PlaceOf(int seat, object identity, int expected)
        {
            if (expected < node.Children.Count && node.Children[expected].IsFor(seat, identity)) return expected;
            int place = node.Children.FindIndex(child => child.IsFor(seat, identity));
            return place < 0 ? Add(seat, identity) : place;
        }

        int Add(int seat, object identity)
        {
            size++;
            node.Children.Add(new Node(seat, identity));
            return node.Children.Count - 1;
        }

        /// <summary>Each seat's value: the mean score of its side, or an even share if nobody can tell.</summary>
        Func<int, double> Score(TState state, int count)
        {
            judge.Sides = game.Teams(state);
            if (count > 0 && reach != NoReach)
            {
                var worths = judge.Worths(state);
                return seat => judge.Prospect(worths, seat);
            }
            var scores = count == Tick<TState, TAction>.Over ? game.Outcome(state) : game.Stalled(state);
            if (scores != null) return seat => judge.SideMean(scores, seat);
            if (count > 0) cutShort++;
            return _ => game.Players > 1 ? 1.0 / game.Players : 0;
        }
    }
}

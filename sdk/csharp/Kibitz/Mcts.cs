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
        public const int NoReach = 1 << 30;

        const int Horizon = 1000, MostDepth = 256, MostNodes = 1 << 22;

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
        readonly Problem<TState, TAction> problem;
        readonly Tick<TState, TAction> tick;
        readonly Rng chance, rng;
        readonly Func<int, int, int> rollout;
        readonly int player, depth;
        readonly double curiosity;
        readonly Node root = new(-1, "");
        readonly List<Node> path = new();

        /// <summary>How many ticks a simulation may run beyond the tree.</summary>
        readonly int reach;

        /// <summary>The judge scores a simulation that has not ended.</summary>
        readonly bool guided;

        /// <summary>How many simulations were stopped before the game ended.</summary>
        long cutShort;

        /// <summary>The range of the searcher's scores.</summary>
        double lowest = 1, highest;

        Node node;
        int size = 1;
        bool noisy;

        /// <summary>The simulation has reached something new, and goes on at random.</summary>
        bool leaving;

        public Mcts(Problem<TState, TAction> problem, int reach, bool guided)
        {
            (this.problem, this.reach, this.guided) = (problem, reach, guided);
            (game, judge, player, node) = (problem.Judge.Game, problem.Judge, problem.Player, root);
            var (options, seed) = (judge.Personality.Options, problem.Seed);
            (depth, curiosity) = ((int)options["depth"], options["exploration"] * options["exploration"]);
            tick = new(game, new Rng(seed, Rng.SeatOrder));
            (chance, rng) = (new Rng(seed, Rng.Chance), new Rng(seed, Rng.FirstBot + game.Players));
            rollout = Tick<TState, TAction>.RandomSeats(Enumerable.Range(Rng.FirstBot, game.Players).Select(stream => new Rng(seed, stream)).ToArray());
        }

        /// <summary>The simulations gave nothing to tell the actions apart by.</summary>
        public bool Blind { get; private set; } = true;

        /// <summary>It is blind, and no simulation reached the end of the game.</summary>
        public bool IsEndless => cutShort == Done && lowest == highest;

        /// <summary>How many simulations it has played.</summary>
        public long Done { get; private set; }

        /// <summary>What it learnt of the choices that it tried, the best first.</summary>
        public List<(int Index, int Visits, double Mean)> Tried { get; private set; } = new();

        /// <summary>Play simulations. It gives up if as many as its patience are all endless.</summary>
        public async ValueTask<Mcts<TState, TAction>> Run(double sims, double patience)
        {
            var (budget, alone) = (problem.Budget, judge.IsAlone);
            do
            {
                Simulate(problem.State);
                Done++;
                if (budget.NeedsPause) await budget.Pause();
            }
            while (Done < sims && !budget.IsOutOfTime && !(Done >= patience && IsEndless));
            // Equal scores from real endings are an answer, unless a lone side has only ever lost.
            Blind = lowest == highest && (cutShort > 0 || (highest == 0 && alone));
            var identities = problem.Choices.ConvertAll(choice => choice.Identity);
            Tried = root.Children
                .Where(child => child.Seat == player && child.Visits > 0 && identities.Contains(child.Identity))
                .Select(child => (Index: identities.IndexOf(child.Identity), child.Visits, Mean: child.Reward / child.Visits))
                .OrderByDescending(each => each.Visits)
                .ThenByDescending(each => each.Mean)
                .GroupBy(each => each.Index, (_, same) => same.First())
                .ToList();
            return this;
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
            if (count > 0) cutShort++;
            (lowest, highest) = (Math.Min(lowest, valueFor(player)), Math.Max(highest, valueFor(player)));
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
            if (count > 0 && guided)
            {
                var worths = judge.Worths(state);
                return seat => judge.Prospect(worths, seat);
            }
            var scores = count == Tick<TState, TAction>.Over ? game.Outcome(state) : game.Stalled(state);
            if (scores != null) return seat => judge.Result(scores, seat);
            return _ => game.Players > 1 ? 1.0 / game.Players : 0;
        }
    }
}

#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;

    /// <summary>
    /// One decision's search by greedy, beam or alphabeta. It takes Python's steps in Python's order.
    /// Every value is the searcher's expected score, which its own side raises and all others lower.
    /// </summary>
    sealed class Lookahead<TState, TAction> where TAction : notnull
    {
        const int DefaultNodes = 10_000, MostDepth = 100, MostEntries = 1 << 18;

        /// <summary>A beam looks at every first action to this depth, since a set-up gains nothing by itself.</summary>
        const int WholeDepth = 2;

        /// <summary>A stuck bot wanders: it picks any action that it does not see to lose within this depth.</summary>
        const int WanderingDepth = 2;

        /// <summary>Nearer the horizon than these, the table and the ranking of actions cost more than they save.</summary>
        const int TableDepth = 2, RankingDepth = 3;

        readonly Game<TState, TAction> game;
        readonly Judge<TState, TAction> judge;
        readonly Budget budget;
        readonly Tick<TState, TAction> tick;
        readonly Rng chance = new();
        readonly int player, seed, width, samples, worlds;
        readonly TState state;

        /// <summary>The most that an unfinished position can be worth.</summary>
        readonly double ceiling;

        readonly Dictionary<string, TableEntry> table = new();

        /// <summary>The first actions all get their true values, where only the best needs one.</summary>
        readonly bool everyValue;

        /// <summary>For each ply, the action that last cut a search short.</summary>
        readonly object?[] killers = new object?[MostDepth];

        /// <summary>How often a deeper search might have seen more.</summary>
        long horizons;

        long nodes;

        public Lookahead(Problem<TState, TAction> problem, bool stuck, double ceiling)
        {
            (judge, state, player, budget, seed) = (problem.Judge, problem.State, problem.Player, problem.Budget, problem.Seed);
            (game, this.ceiling) = (judge.Game, ceiling);
            var options = judge.Personality.Options;
            double mostNodes = options["nodes"], seconds = options["seconds"];
            int depth = judge.Personality.Search == "greedy" ? 1 : (int)options["depth"];
            (width, samples) = ((int)options.GetValueOrDefault("width"), (int)options["samples"]);
            if (mostNodes + depth + seconds == 0) (mostNodes, depth) = (DefaultNodes, width > 0 ? 3 : 0);
            if (mostNodes + seconds == 0) depth = 1 + (int)(problem.Skill * (depth - 1) + 0.5);
            if (stuck) depth = depth > 0 ? Math.Min(depth, WanderingDepth) : WanderingDepth;
            budget.Limit(mostNodes, seconds);
            Depth = depth > 0 ? Math.Min(depth, MostDepth) : MostDepth;
            worlds = problem.HasRedeal ? (int)options["redeals"] : 1;
            everyValue = problem.Skill < 1 || stuck || worlds > 1 || width > 0;
            tick = new(game, new Rng());
        }

        /// <summary>How far it may look.</summary>
        public int Depth { get; }

        /// <summary>It stopped at a choice between an ending, which is its first result, and playing on.</summary>
        public bool MayBank { get; private set; }

        /// <summary>
        /// Search one action deeper each time, until the budget is spent or the answer is sure.
        /// If one choice ends the game with leastBank or more and another plays on, it stops there.
        /// </summary>
        /// <returns>Choices and their values, the best first.</returns>
        public async ValueTask<List<(Choice<TAction> Choice, double Value)>> Run(List<Choice<TAction>> choices, double leastBank)
        {
            double enough = judge.Personality.Options["enough"];
            double lead = enough > 0 ? judge.Lead(judge.Worths(state), player) : 0;
            var standing = new Rng(seed).Sample(choices, choices.Count).Select(choice => (Choice: choice, Value: ceiling * 0.5)).ToList();
            var result = standing.GetRange(0, 1);
            for (int depth = 1; depth <= Depth; depth++)
            {
                var tried = standing.Take(width > 0 && depth > WholeDepth ? width : standing.Count).Select(each => each.Choice).ToList();
                var roots = new List<LookaheadFrame<TState, TAction>>();
                bool whole = await Iterate(tried, depth, roots), refuted = false;
                var values = Enumerable.Range(0, roots[0].Index).Select(at => roots.Average(root => root.Values[at])).ToList();
                if (depth == 1 && whole)
                {
                    var goesOn = Enumerable.Range(0, values.Count).ToLookup(at => roots.Any(root => root.GoesOn[at]), at => (Choice: tried[at], Value: values[at]));
                    var bank = goesOn[false].OrderBy(each => -each.Value).Take(1).ToList();
                    MayBank = goesOn[true].Any() && bank.Any(each => each.Value >= leastBank && each.Value < Banker.NearlyWon);
                    if (MayBank) return bank.Concat(goesOn[true]).ToList();
                }
                // Cut short, it still holds if the last best came first, and others had only to beat it.
                if (values.Count > 0 && (whole || depth == 1 || !everyValue))
                {
                    var fresh = tried.Zip(values, (choice, value) => (Choice: choice, Value: value)).OrderBy(each => -each.Value).ToList();
                    double best = fresh[0].Value, worst = roots.Min(root => root.Worst[values.IndexOf(best)]);
                    // An action that is seen to lose falls behind even those not searched as deep.
                    standing = fresh.Concat(standing.Skip(fresh.Count)).OrderBy(each => each.Value == 0).ToList();
                    refuted = best == 0 && standing[0].Value > 0;
                    result = refuted ? standing : fresh;
                    bool sure = depth == 1 && enough > 0 && judge.LeadOf(worst) - lead >= enough - 1e-9;
                    if (sure || best == 1 || (whole && tried.Count == choices.Count && roots.All(root => root.Solid))) break;
                }
                if (!whole || !(horizons > 0 || refuted)) break;
            }
            return result;
        }

        /// <summary>Add a searched root for each redeal of the secrets. Returns whether all were finished.</summary>
        async ValueTask<bool> Iterate(List<Choice<TAction>> tried, int depth, List<LookaheadFrame<TState, TAction>> roots)
        {
            horizons = 0;
            for (int world = 0; world < worlds; world++)
            {
                chance.Reseed(seed, world);
                tick.Order.Reseed(seed, world);
                var root = new LookaheadFrame<TState, TAction>(game.Redeal(game.Copy(state), player, chance), 0, depth) { Seat = player };
                judge.Sides = game.Teams(root.State);
                root.Together = tick.Open(root.State) > 1 && tick.Together;
                root.Begin(tried);
                // The first look at each action is always finished, unless time runs out.
                bool whole = await Search(root, depth == 1 && world == 0 ? double.PositiveInfinity : budget.Nodes);
                if (whole || world == 0) roots.Add(root);
                if (!whole) return false;
            }
            return true;
        }

        /// <summary>Returns whether it was finished.</summary>
        async ValueTask<bool> Search(LookaheadFrame<TState, TAction> frame, double mostNodes)
        {
            while (nodes < mostNodes && !budget.IsOutOfTime)
            {
                bool isOpen = frame.Alpha < frame.Beta || (frame.Ply == 0 && everyValue);
                if (frame.Index == frame.Options.Length || !isOpen) return true;
                var child = Descend(frame);
                if (child.Options.Length > 0)
                {
                    if (!await Search(child, mostNodes)) return false;
                    child.Remember();
                }
                if (frame.BackUp(child.Best, child.Solid)) killers[frame.Ply] = frame.Options[frame.BestAt].Choice.Identity;
                if (budget.NeedsPause) await budget.Pause();
            }
            return false;
        }

        /// <summary>The position after the frame's next action or sample.</summary>
        LookaheadFrame<TState, TAction> Descend(LookaheadFrame<TState, TAction> frame)
        {
            var (choice, before) = (frame.Options[frame.Index].Choice, chance.Words);
            var after = frame.Samples > 0 ? frame.State : Step(frame, choice);
            if (Sampling.HasDrawn(chance, before)) frame.Samples = Math.Max(Math.Min(2, samples), samples >> Math.Min(frame.Luck, 8));
            if (frame.Samples > 0)
            {
                Sampling.LoadDice(chance, seed + frame.Luck, frame.Sample, frame.Samples);
                after = Step(frame, choice);
            }
            nodes++;
            bool wide = frame.Samples > 0 || (frame.Ply == 0 && everyValue);
            var child = new LookaheadFrame<TState, TAction>(after, frame.Ply + 1, frame.Depth - 1, wide ? 0 : frame.Alpha, wide ? 1 : frame.Beta);
            var scores = game.Outcome(after);
            if (scores == null && frame.Ply == 0) frame.GoesOn[frame.Index] = true;
            if (scores != null || child.Depth == 0)
            {
                (child.Best, child.Solid) = (ValueOf(after, scores), scores != null);
                if (!child.Solid) horizons++;
                return child;
            }
            child.Waited = choice.Waits && !frame.Together ? frame.Waited | 1 << frame.Seat : 0;
            child.Luck = frame.Luck + (frame.Samples > 0 ? 1 : 0);
            Open(child);
            return child;
        }

        /// <summary>A copy of the frame's state after this choice, and random ones for all who choose along with it.</summary>
        TState Step(LookaheadFrame<TState, TAction> frame, Choice<TAction> choice) =>
            Sampling.Play(game, tick, game.Copy(frame.State), frame.Seat, choice, frame.Together, chance);

        double ValueOf(TState after, double[]? scores) =>
            scores != null ? judge.Result(scores, player) : ceiling * judge.Prospect(judge.Worths(after), player);

        /// <summary>List the frame's options, unless the table or the lack of any action settles it.</summary>
        void Open(LookaheadFrame<TState, TAction> frame)
        {
            var before = tick.Order.Words;
            int asked = tick.Open(frame.State);
            if (asked <= Tick<TState, TAction>.Stuck)
            {
                frame.Best = game.Stalled(frame.State) is { } scores ? judge.Result(scores, player) : ceiling * 0.5;
                return;
            }
            frame.Solid = frame.Certain = !Sampling.HasDrawn(tick.Order, before);
            frame.Together = asked > 1 && tick.Together;
            // The first seat that has not waited. Of those who choose together, the searcher.
            for (int index = 0; index < asked; index++)
            {
                frame.Seat = tick.Seats[index];
                if (frame.Together ? frame.Seat == player : (frame.Waited >> frame.Seat & 1) == 0) break;
            }
            frame.Raising = judge.Sides[frame.Seat] == judge.Sides[player];
            if (frame.Depth >= TableDepth && frame.Waited == 0)
            {
                string key = game.Key(frame.State);
                if (!table.TryGetValue(key, out frame.Entry) && table.Count < MostEntries) frame.Entry = table[key] = new TableEntry();
            }
            if (!frame.Recall())
            {
                frame.Begin(Choice<TAction>.All(tick.Offers[frame.Seat], tick.MayWait[frame.Seat]));
                Order(frame);
            }
            else if (!frame.Solid) horizons++;
        }

        /// <summary>Rank the options, put first the one that the table names or else the killer, and keep a beam.</summary>
        void Order(LookaheadFrame<TState, TAction> frame)
        {
            var options = frame.Options;
            bool narrows = width > 0 && width < options.Length && frame.Depth > 1;
            if (narrows || (frame.Depth >= RankingDepth && options.Length > 1))
            {
                var afters = options.Select(option => Step(frame, option.Choice));
                double[] values = afters.Select(after => ValueOf(after, game.Outcome(after))).ToArray();
                options = options.OrderBy(option => frame.Raising ? -values[option.Origin] : values[option.Origin]).ToArray();
                nodes += options.Length;
            }
            var killer = frame.Hint < 0 && frame.Depth < RankingDepth && !narrows ? killers[frame.Ply] : null;
            int first = Array.FindIndex(options, 1, option => killer?.Equals(option.Choice.Identity) ?? option.Origin == frame.Hint);
            for (; first > 0; first--) (options[first - 1], options[first]) = (options[first], options[first - 1]);
            if (narrows) Array.Resize(ref options, width);
            (frame.Options, frame.Solid) = (options, frame.Solid && !narrows);
        }
    }
}

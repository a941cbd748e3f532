#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;

    /// <summary>How mcts decides: it takes a win in one, searches, and avoids a loss in one.</summary>
    sealed class MctsBot<TState, TAction> where TAction : notnull
    {
        const int DefaultSims = 100, LeastPatience = 4;

        /// <summary>How many of the rivals' replies it may try for each simulation, to avoid a loss in one.</summary>
        const int TrialsASim = 8;

        // These count the decisions in a row at which whole simulations told nothing. Until PatientStreak, a game
        // without features gets the full budget of whole ones. Until FullStreak, short ones get the full budget.
        const int PatientStreak = 8, FullStreak = 100, LongestRest = 256, GiveUpAfter = 2000;

        const double Endless = double.PositiveInfinity;

        readonly Banker banker = new();

        /// <summary>For how many decisions in a row whole simulations have told it nothing.</summary>
        int streak;

        /// <summary>The streak at which it plays whole simulations again.</summary>
        int nextTry;

        /// <summary>How many of its choices were random, since its simulations told it nothing.</summary>
        public int BlindMoves { get; private set; }

        /// <returns>The choices to pick from, the best first, each with its visits as its value.</returns>
        public async ValueTask<List<(Choice<TAction> Choice, double Value)>> Search(Problem<TState, TAction> problem, Rng rng)
        {
            var (options, choices) = (problem.Judge.Personality.Options, problem.Choices);
            double full = options["sims"] > 0 ? options["sims"] : options["nodes"];
            if (full + options["seconds"] == 0) full = DefaultSims;
            problem.Budget.Limit(full, options["seconds"]);
            var endings = new Endings<TState, TAction>(problem);
            var scores = await endings.Scores();
            var allowed = await WorthTrying(problem, scores);
            if (allowed.Count == 0) return new() { (choices[scores.IndexOf(scores.Max())], 0) };
            if (scores.Max() > 0) nextTry = 0; // an ending is in sight, so whole simulations have something to tell
            // A low level would otherwise pick among the few actions that it had tried.
            var mcts = await Simulate(problem, Math.Max(problem.Budget.Nodes, Math.Min(2 * choices.Count, full)));
            var order = Ranked(mcts, allowed, scores, problem.Seed);
            bool together = problem.Judge.Game.Simultaneous(problem.State);
            var safe = order.FindAll(index => scores[index] != 0);
            if (!together) safe.RemoveRange(0, await endings.Losing(safe, TrialsASim * (mcts.Done > 0 ? mcts.Done : choices.Count)));
            var visits = mcts.Tried.ToDictionary(each => each.Index, each => (double)each.Visits);
            var found = (safe.Count > 0 ? safe : order).ConvertAll(index => (Choice: choices[index], Value: visits.GetValueOrDefault(index)));
            bool blind = mcts.Blind && found.Count > 1;
            if (blind) BlindMoves++;
            if (blind || found[0].Value == 0) return found.GetRange(0, 1);
            if (!together) return found.FindAll(each => each.Value > 0);
            // A fixed choice could be read, so mix the good ones.
            var good = found.FindAll(each => 2 * each.Value >= found[0].Value);
            return rng.Choices(good, good.ConvertAll(each => each.Value));
        }

        /// <summary>The indexes of the choices to pick among, or none if it should take the best ending.</summary>
        async ValueTask<List<int>> WorthTrying(Problem<TState, TAction> problem, List<double> scores)
        {
            double best = scores.Max();
            if (best >= Endings<TState, TAction>.SampledWin || (best == 0 && streak >= GiveUpAfter && problem.Judge.IsAlone)) return new();
            var everything = Enumerable.Range(0, scores.Count).ToList();
            var onward = everything.FindAll(index => scores[index] == Endings<TState, TAction>.GoesOn);
            if (!(best > 0 && best < Banker.NearlyWon && onward.Count > 0 && IsGuided(problem))) return everything;
            bool? pays = await banker.Pays(new Walker<TState, TAction>(problem), onward.ConvertAll(index => problem.Choices[index]), best);
            return pays == null ? everything : pays.Value ? onward : new();
        }

        /// <summary>
        /// Play whole simulations. Where those tell nothing, play short ones for any features to judge. So that
        /// an endless game stays quick, whole ones are then tried less and less often, and the short ones get fewer.
        /// </summary>
        async ValueTask<Mcts<TState, TAction>> Simulate(Problem<TState, TAction> problem, double sims)
        {
            const int NoReach = Mcts<TState, TAction>.NoReach;
            var (personality, width, before) = (problem.Judge.Personality, problem.Choices.Count, streak);
            if (IsGuided(problem))
                return await new Mcts<TState, TAction>(problem, personality.HasTaste ? (int)personality.Options["rollout"] : NoReach, true).Run(sims, Endless);
            var (whole, hasDepth) = (new Mcts<TState, TAction>(problem, NoReach, false), personality.Options["depth"] > 0);
            if (before >= nextTry)
            {
                bool patient = hasDepth || (before < PatientStreak && !problem.HasFeatures);
                await whole.Run(sims, patient ? Endless : Math.Max(LeastPatience, width));
                if (!whole.Blind)
                {
                    streak = nextTry = 0;
                    return whole;
                }
                if (whole.IsEndless && !hasDepth) nextTry = before + 1 + Math.Min(before + 1, LongestRest);
            }
            streak++;
            if (!problem.HasFeatures) return whole;
            double full = sims < Endless ? sims : DefaultSims;
            if (before >= FullStreak) sims = Math.Max(Math.Min(full, width), Math.Floor(full * FullStreak / before));
            return await new Mcts<TState, TAction>(problem, 0, true).Run(sims, Endless);
        }

        static bool IsGuided(Problem<TState, TAction> problem) =>
            problem.HasFeatures && (problem.Judge.Personality.HasTaste || problem.Judge.Personality.Options["depth"] > 0);

        /// <summary>The allowed indexes of the choices, best first.</summary>
        static List<int> Ranked(Mcts<TState, TAction> mcts, List<int> allowed, List<double> scores, int seed)
        {
            if (mcts.Blind) return new Rng(seed).Sample(allowed, allowed.Count);
            var tried = mcts.Tried.FindAll(each => allowed.Contains(each.Index));
            // An ending that is no worse goes first, or the bot might put it off for ever.
            var first = tried.Where(each => scores[each.Index] > 0 && each.Mean > tried[0].Mean - Banker.Slack).OrderBy(each => -each.Mean).Take(1);
            return first.Concat(tried).Select(each => each.Index).Union(allowed).ToList();
        }
    }
}

#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;

    /// <summary>
    /// Plays on from a position, with every seat choosing greedily by its features.
    /// Features rank unfinished positions, but they cannot say whether one is worth more than a score of
    /// 0.4. So when such an ending is on offer, the bot plays on in its head and compares real scores.
    /// </summary>
    sealed class Walker<TState, TAction> where TAction : notnull
    {
        /// <summary>Longer walks than UsualRounds are tried only while the features keep rising.</summary>
        const int Walks = 12, UsualRounds = 32;

        /// <summary>How many random ticks a walk has to find an ending, once it has played on.</summary>
        const int WayOut = 64;

        /// <summary>How long walks play on before they bank, in ticks a seat.</summary>
        static readonly int[] Rounds = { 0, 2, 8, 32, 128, 512 };

        readonly Problem<TState, TAction> problem;
        readonly Judge<TState, TAction> judge;
        readonly Game<TState, TAction> game;
        readonly Tick<TState, TAction> tick;
        readonly Rng chance = new();

        /// <summary>Whether the last walk drew chance.</summary>
        bool drew;

        /// <summary>How things looked when it began to leave.</summary>
        double walkOutlook;

        Choice<TAction> opening;

        public Walker(Problem<TState, TAction> problem)
        {
            (this.problem, judge, game) = (problem, problem.Judge, problem.Judge.Game);
            tick = new(game, new Rng());
        }

        /// <summary>The first choice of the walk that scored most, if any beat the ending.</summary>
        public Choice<TAction>? Favourite { get; private set; }

        /// <summary>For how many rounds playing on beats the score, with one of the onward choices first.</summary>
        /// <returns>-1 if it never does, and null if time ran out.</returns>
        public async ValueTask<int?> PayingRounds(List<Choice<TAction>> onward, double score)
        {
            double lastOutlook = 0, highest = score;
            foreach (int rounds in Rounds)
            {
                var (total, outlook, walks) = (0.0, 0.0, 0);
                do
                {
                    double result = await Walk(onward, rounds * game.Players, WayOut, walks++, true) ?? score;
                    if (problem.Budget.IsOutOfTime) return null;
                    if (result > highest) (highest, Favourite) = (result, opening);
                    (total, outlook) = (total + result, outlook + walkOutlook);
                }
                while (walks < Walks && drew);
                if (total / walks > score + Banker.Slack) return rounds;
                if (rounds >= UsualRounds && outlook / walks <= lastOutlook) break;
                lastOutlook = outlook / walks;
            }
            return -1;
        }

        /// <summary>Take one of the first choices, and play on for so many ticks. Then look for an ending at random.</summary>
        /// <returns>The score, or null if the game did not end.</returns>
        public async ValueTask<double?> Walk(List<Choice<TAction>> first, int ticks, int wayOut, int sample, bool timed)
        {
            var (player, budget) = (problem.Player, problem.Budget);
            Sampling.LoadDice(chance, problem.Seed, sample, Walks);
            tick.Order.Reseed(problem.Seed + sample, Rng.SeatOrder);
            var (dice, lots) = (chance.Words, tick.Order.Words);
            var state = game.Redeal(game.Copy(problem.State), player, tick.Order);
            (judge.Sides, walkOutlook) = (game.Teams(state), 0);
            int asked = tick.Open(state);
            for (int step = 0; step <= ticks + wayOut && asked > 0 && !(timed && budget.IsOutOfTime); step++)
            {
                bool together = asked > 1 && tick.Together;
                int seat = step == 0 || (together && tick.Seats.Take(asked).Contains(player)) ? player : tick.Seats[asked - 1];
                var options = step > 0 ? Choice<TAction>.All(tick.Offers[seat], tick.MayWait[seat]) : first;
                var choice = Choose(state, seat, options, together, step > ticks);
                if (step == 0) opening = choice;
                state = Sampling.Play(game, tick, state, seat, choice, together, chance);
                asked = tick.Open(state);
                if (step == ticks && asked > 0) walkOutlook = judge.Prospect(judge.Worths(state), player);
                if (budget.NeedsPause) await budget.Pause();
            }
            drew = sample > 0 || Sampling.HasDrawn(chance, dice) || Sampling.HasDrawn(tick.Order, lots);
            var scores = asked > 0 ? null : asked == Tick<TState, TAction>.Over ? game.Outcome(state) : game.Stalled(state);
            return scores == null ? null : judge.Result(scores, player);
        }

        /// <summary>Whether this is just what the position is judged to be worth now.</summary>
        public bool StandsStill(double value) => Math.Abs(value - judge.Prospect(judge.Worths(problem.State), problem.Player)) < Banker.Slack;

        /// <summary>A win, or else the best position, or if the seat is leaving the best ending.</summary>
        Choice<TAction> Choose(TState state, int seat, List<Choice<TAction>> options, bool together, bool leaving)
        {
            if (options.Count == 1) return options[0];
            bool banks = leaving && judge.Sides[seat] == judge.Sides[problem.Player];
            var ranks = options.ConvertAll(choice =>
            {
                var after = Sampling.Play(game, tick, game.Copy(state), seat, choice, together, tick.Order);
                if (game.Outcome(after) is not { } scores) return leaving ? 0.5 : judge.Prospect(judge.Worths(after), seat);
                double score = judge.Result(scores, seat);
                return score == 1 || (banks && score > 0) ? score + 1 : score - 1;
            });
            double top = ranks.Max();
            var best = options.Where((_, index) => ranks[index] == top).ToList();
            return best.Count > 1 ? tick.Order.Choice(best) : best[0];
        }
    }
}

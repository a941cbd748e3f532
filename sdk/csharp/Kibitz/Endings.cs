#nullable enable
namespace Kibitz
{
    using System.Collections.Generic;
    using System.Threading.Tasks;

    /// <summary>
    /// Finds the actions that end the game at once, and those that let a rival win at once.
    /// Random play can overlook both, so MCTS checks them apart. Every trial starts from a fresh redeal.
    /// A result that involved no draw is certain. Any other must hold in many samples.
    /// </summary>
    sealed class Endings<TState, TAction> where TAction : notnull
    {
        public const double GoesOn = -1;

        /// <summary>The score of an action that won every sample, so that a certain win ranks above it.</summary>
        public const double SampledWin = 0.99999;

        const int WinSamples = 256, LossSamples = 32, ScoreSamples = 12, NoReply = -1;

        /// <summary>Taken in steps of this size, even the first few of the samples are spread evenly.</summary>
        const int Stride = 159;

        readonly Problem<TState, TAction> problem;
        readonly Tick<TState, TAction> tick;
        readonly Rng chance = new();
        readonly bool together;

        /// <summary>The last trial rested on chance or on secrets.</summary>
        bool drew;

        /// <summary>How many replies the rival had in the last trial.</summary>
        int lastReplies;

        /// <summary>How many more trials may go to rivals' replies.</summary>
        long left;

        int firstReply;

        public Endings(Problem<TState, TAction> problem)
        {
            var game = problem.Judge.Game;
            (this.problem, together) = (problem, game.Simultaneous(problem.State));
            tick = new(game, new Rng(problem.Seed, Rng.SeatOrder));
        }

        /// <summary>The mean score of each action that always ends the game. The others get GoesOn.</summary>
        public async ValueTask<List<double>> Scores()
        {
            var (scores, hasWin) = (new List<double>(), false);
            foreach (var choice in problem.Choices)
            {
                double score, total = 0;
                int sample = 0;
                do
                {
                    total += score = Try(choice, NoReply, sample++);
                    if (problem.Budget.NeedsPause) await problem.Budget.Pause();
                }
                while (score != GoesOn && drew && !hasWin && sample < (total == sample ? WinSamples : ScoreSamples));
                if (score != GoesOn) score = drew && total == sample ? SampledWin : total / sample;
                scores.Add(score);
                hasWin |= score >= SampledWin;
            }
            return scores;
        }

        /// <summary>How many of the choices at these indexes, from the first on, hand a rival a win in one.</summary>
        public async ValueTask<int> Losing(List<int> order, long trials)
        {
            left = trials;
            int count = 0;
            while (count < order.Count && await HasWinningReply(problem.Choices[order[count]])) count++;
            return count;
        }

        async ValueTask<bool> HasWinningReply(Choice<TAction> choice)
        {
            for (int tried = 0, replies = 1; tried < replies; tried++)
            {
                int reply = firstReply + tried;
                for (int sample = 0; sample < LossSamples; sample++)
                {
                    if (left == 0) return false;
                    left--;
                    double score = Try(choice, reply, sample);
                    if (tried == 0 && sample == 0) replies = lastReplies;
                    if (problem.Budget.NeedsPause) await problem.Budget.Pause();
                    if (score != 0) break;
                    if (drew && sample + 1 < LossSamples) continue;
                    // It will probably win again, from about the same place among the replies.
                    firstReply = (reply + replies - 1) % replies;
                    return true;
                }
            }
            return false;
        }

        /// <summary>
        /// The searcher's score if the game ends with its choice, or with a reply by which a rival wins.
        /// A reply is a place among the rival's actions, counted round and round.
        /// </summary>
        double Try(Choice<TAction> choice, int reply, int sample)
        {
            var (judge, game, player) = (problem.Judge, problem.Judge.Game, problem.Player);
            Sampling.LoadDice(chance, problem.Seed, sample * Stride % WinSamples, WinSamples);
            var (dice, lots) = (chance.Words, tick.Order.Words);
            var state = game.Redeal(game.Copy(problem.State), player, tick.Order);
            state = Sampling.Play(game, tick, state, player, choice, together, chance);
            int asked = tick.Open(state), mover = player;
            lastReplies = 0;
            if (reply != NoReply)
            {
                (judge.Sides, mover) = (game.Teams(state), tick.Seats[0]);
                if (asked != 1 || judge.Sides[mover] == judge.Sides[player]) return GoesOn;
                lastReplies = tick.Offers[mover].Count;
                state = game.Apply(state, mover, tick.Offers[mover][reply % lastReplies], chance);
                asked = tick.Open(state);
            }
            if (asked > 0) return GoesOn;
            drew = Sampling.HasDrawn(chance, dice) || Sampling.HasDrawn(tick.Order, lots);
            judge.Sides = game.Teams(state);
            var scores = asked == Tick<TState, TAction>.Over ? game.Outcome(state) : game.Stalled(state);
            return scores == null || (mover != player && judge.Result(scores, mover) < 1) ? GoesOn : judge.Result(scores, player);
        }
    }
}

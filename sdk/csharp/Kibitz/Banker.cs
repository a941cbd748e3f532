#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Threading.Tasks;

    /// <summary>What one bot remembers from one decision to the next, to know when to end a game for a score.</summary>
    sealed class Banker
    {
        /// <summary>Scores that are this close are equal.</summary>
        public const double Slack = 1e-9;

        /// <summary>An ending that scores this much needs no comparing.</summary>
        public const double NearlyWon = 0.999;

        const int GiveUpAfter = 1000, LongestWalk = 2000;

        readonly HashSet<double> values = new();
        double record = -1;
        int patience = 50;

        /// <summary>How many decisions in a row have brought nothing new.</summary>
        int stale;

        /// <summary>For so many more decisions, playing on is known to pay.</summary>
        int grace;

        /// <summary>Following the features leads to no score. Only a side with no rivals gets stuck.</summary>
        public bool Stuck { get; private set; }

        /// <summary>The least ending that is worth a thought. In the end, a stuck bot even resigns.</summary>
        public double LeastScore => Stuck && IsWeary ? 0 : Slack;

        /// <summary>Whether it should take the next ending on offer.</summary>
        public bool IsWeary => stale >= GiveUpAfter;

        /// <summary>Whether it is time to Review.</summary>
        public bool MayBeStuck => stale >= patience && !Stuck;

        /// <summary>Whether playing on beats the score, or null if there was no time to tell.</summary>
        public async ValueTask<bool?> Pays<TState, TAction>(Walker<TState, TAction> walker, List<Choice<TAction>> onward, double score)
            where TAction : notnull
        {
            if (grace > 0)
            {
                grace--;
                return true;
            }
            int? rounds = await walker.PayingRounds(onward, score);
            grace = Math.Max(rounds ?? 0, 0) / 4;
            return rounds == null ? null : rounds >= 0;
        }

        /// <summary>Take the value of a decision's best action.</summary>
        public void Note(double value)
        {
            bool isNew = values.Add(value);
            if (value > record || (isNew && !Stuck)) (stale, Stuck) = (0, false);
            else stale++;
            record = Math.Max(record, value);
        }

        /// <summary>Find out whether it is going round in circles, or only playing a long game.</summary>
        public async ValueTask Review<TState, TAction>(Walker<TState, TAction> walker, List<Choice<TAction>> choices) where TAction : notnull
        {
            Stuck = (await walker.Walk(choices, LongestWalk, 0, 0, false) ?? 0) == 0;
            if (!Stuck) patience *= 2;
        }
    }
}

#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>Turns the seats' weighted features into an expected score.</summary>
    sealed class Judge<TState, TAction> where TAction : notnull
    {
        /// <summary>How far from even a judgement can be.</summary>
        public const double Firmest = 0.499;

        const double Huge = 1e15;

        /// <summary>A score closer than this to 1 is 1.</summary>
        const double Rounding = 1e-6;

        public readonly Game<TState, TAction> Game;
        public readonly Personality Personality;

        /// <summary>Each seat's side. A redeal may change them.</summary>
        public int[] Sides;

        readonly Dictionary<string, double> weights;

        /// <summary>A judge for a decision that is made in this state.</summary>
        public Judge(Game<TState, TAction> game, TState state, Personality personality, string? strategy)
        {
            (Game, Personality, Sides) = (game, personality, game.Teams(state));
            weights = personality.WeightsAt(strategy, game.Progress(state));
        }

        /// <summary>Whether all seats are on one side, as in a solo or co-operative game.</summary>
        public bool IsAlone => Sides.All(side => side == Sides[0]);

        /// <summary>The mean score of the seat's side in a game that has ended.</summary>
        public double Result(double[] scores, int seat) => SideMean(Array.ConvertAll(scores, score => score > 1 - Rounding ? 1 : Math.Max(score, 0)), seat);

        /// <summary>Each seat's features, times their weights.</summary>
        public double[] Worths(TState state)
        {
            var worths = new double[Sides.Length];
            for (int seat = 0; seat < worths.Length; seat++)
                foreach (var (name, value) in Game.Features(state, seat))
                    worths[seat] += weights.GetValueOrDefault(name, Personality.OtherWeight) * value;
            return worths;
        }

        /// <summary>The mean worth of the seat's side, less Rivalry times that of the other seats.</summary>
        public double Lead(double[] worths, int seat)
        {
            double others = 0, count = 0, rivalry = Personality.Rivalry;
            for (int other = 0; other < Sides.Length; other++)
                if (Sides[other] != Sides[seat]) (others, count) = (others + worths[other], count + 1);
            return SideMean(worths, seat) - (count > 0 && rivalry != 0 ? rivalry * others / count : 0);
        }

        /// <summary>The lead as a score. It never quite reaches 0 or 1, which are kept for real endings.</summary>
        public double Prospect(double[] worths, int seat)
        {
            double lead = Lead(worths, seat);
            lead = double.IsNaN(lead) ? 0 : Math.Clamp(lead, -Huge, Huge);
            return 0.5 + Firmest * lead / (Math.Abs(lead) + Personality.Scale);
        }

        /// <summary>The lead that gives this prospect. An ending counts as a very large one.</summary>
        public double LeadOf(double prospect)
        {
            double tilt = Math.Clamp((prospect - 0.5) / Firmest, -0.9999, 0.9999);
            return Personality.Scale * tilt / (1 - Math.Abs(tilt));
        }

        /// <summary>The mean of the scores or worths of the seat's side.</summary>
        public double SideMean(double[] values, int seat)
        {
            double total = 0, count = 0;
            for (int other = 0; other < Sides.Length; other++)
                if (Sides[other] == Sides[seat]) (total, count) = (total + values[other], count + 1);
            return total / count;
        }
    }
}

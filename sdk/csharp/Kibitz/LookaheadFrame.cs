#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>What a look-ahead's table knows of a position.</summary>
    sealed class TableEntry
    {
        public int Seat = -1, Hint, Depth;
        public double Value;
        public bool AtLeast, AtMost;
    }

    /// <summary>One position on the line that a look-ahead is searching.</summary>
    sealed class LookaheadFrame<TState, TAction> where TAction : notnull
    {
        const int SolidDepth = 255;
        const double Doubt = 0.9999;

        public readonly TState State;
        public readonly int Ply, Depth;
        public int Seat, Index, BestAt;
        public bool Raising = true, Together;
        public double Alpha, Beta, Best;

        /// <summary>The set of seats that have let this tick go by.</summary>
        public int Waited;

        /// <summary>How many times chance was sampled on the way here.</summary>
        public int Luck;

        /// <summary>What to try, each with its index among the rules' actions. It is empty if Best is settled.</summary>
        public (Choice<TAction> Choice, int Origin)[] Options = Array.Empty<(Choice<TAction>, int)>();

        /// <summary>At the root, each option's value and its worst sample.</summary>
        public double[] Values = Array.Empty<double>(), Worst = Array.Empty<double>();

        /// <summary>At the root, whether each option has left the game unfinished in any sample.</summary>
        public bool[] GoesOn = Array.Empty<bool>();

        /// <summary>No deeper search could change its value: that rests on real endings alone.</summary>
        public bool Solid = true;

        /// <summary>Who moves here was not drawn by lot.</summary>
        public bool Certain = true;

        public TableEntry? Entry;

        /// <summary>The origin of the option that was best last time.</summary>
        public int Hint = -1;

        /// <summary>For the action in hand, if it draws chance.</summary>
        public int Samples, Sample;

        readonly double floor, ceiling;
        double total;

        public LookaheadFrame(TState state, int ply, int depth, double alpha = 0, double beta = 1) =>
            (State, Ply, Depth, Alpha, Beta, floor, ceiling) = (state, ply, depth, alpha, beta, alpha, beta);

        public void Begin(IEnumerable<Choice<TAction>> choices)
        {
            Options = choices.Select((choice, origin) => (choice, origin)).ToArray();
            Best = Raising ? -1 : 2;
            if (Ply == 0) (Values, Worst, GoesOn) = (new double[Options.Length], Options.Select(_ => 1.0).ToArray(), new bool[Options.Length]);
        }

        /// <summary>Take what the table knows. Returns whether that settles the value.</summary>
        public bool Recall()
        {
            if (Entry == null || Entry.Seat != Seat) return false; // a key need not say who is to move
            Hint = Entry.Hint;
            bool settles = (Entry.AtLeast && (Entry.AtMost || Entry.Value >= Beta)) || (Entry.AtMost && Entry.Value <= Alpha);
            if (!settles || Entry.Depth < Depth) return false;
            (Best, Solid) = (Entry.Value, Entry.Depth == SolidDepth);
            return true;
        }

        /// <summary>Put the finished frame's value in the table.</summary>
        public void Remember()
        {
            if (Entry == null) return;
            (Entry.Seat, Entry.Hint, Entry.Depth, Entry.Value) = (Seat, Options[BestAt].Origin, Solid ? SolidDepth : Depth, Best);
            (Entry.AtLeast, Entry.AtMost) = (Best > floor || Best == 0, Best < ceiling || Best == 1);
        }

        /// <summary>Take the value of the action or sample in hand. Returns whether that cuts the search short.</summary>
        public bool BackUp(double value, bool solid)
        {
            if (Ply == 0) Worst[Index] = Math.Min(Worst[Index], value);
            if (Samples > 0)
            {
                total += value;
                if (++Sample < Samples) return false;
                (value, solid) = (total / Samples, false);
                // However the samples fell, it is not as sure as an ending.
                if (Math.Abs(value - 0.5) > Judge<TState, TAction>.Firmest) value = 0.5 + (value - 0.5) * Doubt;
                (total, Samples, Sample) = (0, 0, 0);
            }
            if (Ply == 0) Values[Index] = value;
            Index++;
            if (Alpha < Beta) Solid &= solid;
            if (Raising ? value <= Best : value >= Best) return false;
            (Best, BestAt) = (value, Index - 1);
            if (Raising) Alpha = Math.Max(Alpha, value);
            else Beta = Math.Min(Beta, value);
            if (Alpha >= Beta) Solid = solid && Certain; // the actions before this one no longer matter
            return Alpha >= Beta;
        }
    }
}

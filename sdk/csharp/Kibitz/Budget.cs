#nullable enable
namespace Kibitz
{
    using System;
    using System.Diagnostics;
    using System.Threading.Tasks;

    /// <summary>When a search must stop, and when it must let a frame be drawn.</summary>
    sealed class Budget
    {
        const double LeastShare = 1e-3, Endless = double.PositiveInfinity;

        readonly Stopwatch clock = Stopwatch.StartNew();
        readonly double share, slice;
        double deadline = Endless, sliceEnd;
        volatile bool hurried;

        /// <summary>A search pauses after each slice of seconds. Below a skill of 1, it has less of each limit.</summary>
        public Budget(double skill, double slice) => (Skill, share, this.slice, sliceEnd) = (skill, Math.Pow(LeastShare, 1 - skill), slice, slice);

        public double Skill { get; }

        /// <summary>Infinite if there is no limit.</summary>
        public double Nodes { get; private set; } = Endless;

        public bool IsOutOfTime => hurried || (deadline < Endless && clock.Elapsed.TotalSeconds >= deadline);

        public bool NeedsPause => slice < Endless && clock.Elapsed.TotalSeconds >= sliceEnd;

        /// <summary>Set the limits at full skill. A limit of 0 is none.</summary>
        public void Limit(double nodes, double seconds)
        {
            // The slack is for runtimes that disagree on a power's last bit.
            if (nodes > 0) Nodes = Math.Ceiling(nodes * share - 1e-6);
            if (seconds > 0) deadline = Math.Min(deadline, clock.Elapsed.TotalSeconds + Math.Max(seconds * share, Math.Min(seconds, 0.02)));
        }

        public void Hurry() => hurried = true;

        public async ValueTask Pause()
        {
            await Task.Yield();
            sliceEnd = clock.Elapsed.TotalSeconds + slice;
        }
    }
}

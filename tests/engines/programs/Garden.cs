// The twin of garden.py.
using System;
using System.Collections.Generic;
using System.Linq;
using Kibitz;

public class Garden : Game<Garden.Bed, int>
{
    const int Rest = -1, Plots = 12, Width = 4;
    static readonly string[] Skies = { "", "{sun}", "雨", string.Concat(Enumerable.Repeat("🌧", 90)) }, Marks = { ".", "x", "🌳" };

    public class Bed
    {
        public int[][] plots = { new int[Width], new int[Width], new int[Width] };
        public Dictionary<int, ulong> masks = new() { [1] = 0, [0] = 0 };
        public int turn;
        public List<int> diary = new();
        public List<string> skies = new();
        public float rain;
    }

    public bool veiled, @fixed;

    public override bool? Hidden => veiled;

    public override bool Copyable => !@fixed;

    public override Bed Setup(Rng rng) => new();

    public override Bed Copy(Bed state) => Copyable ? base.Copy(state) : throw new NotSupportedException("Kibitz was told not to call this");

    public override object Snapshot(Bed state) => new Dictionary<string, object>
    {
        ["plots"] = state.plots, ["masks"] = state.masks, ["turn"] = state.turn, ["skies"] = state.skies, ["rain=mm"] = state.rain,
        ["diary"] = state.diary.Select(plot => new Dictionary<string, object> { ["plot"] = plot, ["early"] = plot < 5 }), ["note"] = null,
    };

    public override IEnumerable<int> Actions(Bed state, int player) =>
        player == state.turn ? Enumerable.Range(0, Plots).Where(plot => state.plots[plot / Width][plot % Width] == 0).Append(Rest) : new int[0];

    public override Bed Apply(Bed state, int player, int plot, Rng rng)
    {
        if (plot == Rest) return state;
        state.plots[plot / Width][plot % Width] = player + 1;
        state.masks[player] += 1UL << 4 * plot;
        state.diary.Add(plot);
        if (plot % 5 == 0) state.skies.Add(rng.Choice(Skies));
        state.rain += 2.25f * (plot - 6);
        state.turn = 1 - player;
        return state;
    }

    public override double[] Outcome(Bed state) =>
        state.plots.FirstOrDefault(row => row[1] > 0 && row[1] == row[2] && (row[1] == row[0] || row[1] == row[3])) is { } won
            ? new double[] { 2 - won[1], won[1] - 1 }
            : state.diary.Count < 9 ? null : new[] { 0.25, 0.75 };

    public override IEnumerable<string> Tags(Bed state, int player, int plot) => plot % Width == 0 ? new[] { "edge", "west" } : new string[0];

    public override string Describe(Bed state, int player, int plot) => plot == Rest ? "+?" : $"🌱🌱 {plot}, é_{plot % Width}";

    public override string Show(Bed state, int player) =>
        string.Concat(state.plots.Select(row => string.Concat(row.Select(cell => Marks[cell] + "|")) + "\n"))
        + FormattableString.Invariant($"\n{player} rain {(int)(4 * state.rain)} {state.diary.Count} {{días}} 1234567890");
}

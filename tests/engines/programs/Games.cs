// The test games, by name. See twins.py.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Kibitz;

public static class Games
{
    public static void Run(string[] args)
    {
        if (args[0] == "Market") Bridge.Run(new Market());
        else if (args[0] == "Hops") Bridge.Run(new Hops());
        else if (args[0] == "Grouped") Bridge.Run(new Grouped());
        else Bridge.Run(args[0] == "Planted" ? new Planted() : new Joust());
    }

    class Grouped : Joust
    {
        public override IEnumerable<string> Tags(Table state, int player, string action) =>
            action == "rest" ? new string[0] : new[] { action.Length > 5 ? "card:long" : "card:short" };
    }

    class Planted : Joust
    {
        public string bug = "";

        public override IEnumerable<string> Actions(Table state, int player) =>
            bug == "both" && state.knights[player].energy >= 14 ? new string[0] : base.Actions(state, player);

        public override Table Apply(Table state, int player, string action, Rng rng)
        {
            if (action == "Gamble" && state.turn == 4 && bug == "both") state.knights.ToArray()[2].health = 0; // the crash
            return base.Apply(state, player, action, rng);
        }
    }

    class Stall
    {
        public int[] Coins { get; } = { 1, 1, 1 };
        public List<string> Trades;
        public int Round;
        public bool Bidding = true;
    }

    class Market : Game<Stall, (string Kind, int Size)>
    {
        public int rounds = 4;
        public override int Players => 3;
        public override bool? Hidden => false;

        public override Stall Setup(Rng rng) => new() { Trades = rng.Choices(new[] { "baker", "smith" }, null, 3) };

        public override IEnumerable<(string Kind, int Size)> Actions(Stall state, int player)
        {
            if (state.Round == 2 && state.Coins[0] == 1) return new (string, int)[0];
            if (state.Bidding) return new[] { ("bid", 0), ("bid", 1) };
            return MayWait(state, player) ? new[] { ("grab", 1) } : new[] { ("take", 2), ("roll", 3) };
        }

        public override bool MayWait(Stall state, int player) =>
            state.Bidding ? player == 0 : player == 2 || (player == 1 && state.Round % 2 == 1);

        public override Stall Apply(Stall state, int player, (string Kind, int Size) action, Rng rng)
        {
            state.Coins[player] += action.Kind == "roll" ? rng.RandInt(0, action.Size) : action.Size;
            if (!state.Bidding) state.Round++;
            state.Bidding = !state.Bidding || player < 2;
            return state;
        }

        public override double[] Outcome(Stall state) => state.Round < rounds ? null
            : state.Coins[0] + state.Coins[2] > 2 * state.Coins[1] ? new[] { 1.0, 0, 1 } : new[] { 0, 1.0, 0 };

        public override bool Simultaneous(Stall state) => state.Bidding;
        public override double[] Stalled(Stall state) => new[] { 0.25, 0.25, 0.25 };
        public override int[] Teams(Stall state) => new[] { 0, 1, 0 };
        public override string[] Roles(Stall state) => state.Trades.ToArray();
        public override IEnumerable<string> Tags(Stall state, int player, (string Kind, int Size) action) => new[] { "move:" + action.Kind };
        public override Dictionary<string, object> Metrics(Stall state) => new() { ["coins"] = state.Coins[0], ["trade"] = state.Trades[0] };
        public override string Describe(Stall state, int player, (string Kind, int Size) action) => $"{action.Kind} {action.Size}";

        public override IEnumerable<(int? Seat, string Tag)> Events(Stall before, int player, (string Kind, int Size) action, Stall after)
        {
            if (before.Coins[player] == after.Coins[player]) yield return (player, "event:nothing");
        }
    }

    public class Hops : Game<(int[] Stones, int At), int>
    {
        public int bonus;
        public override int Players => 1;
        public override bool? Hidden => false;

        public override object Deal(Rng rng) => Enumerable.Range(0, 9).Select(_ => rng.RandInt(1, 4)).ToList();
        public override (int[] Stones, int At) Start(object deal, Rng rng) => (Json.As<int[]>(deal), 0);
        public override (int[] Stones, int At) Apply((int[] Stones, int At) state, int player, int to, Rng rng) => (state.Stones, to);
        public override double[] Outcome((int[] Stones, int At) state) => state.At == 8 ? new[] { 1.0 } : null;
        public override double[] Stalled((int[] Stones, int At) state) => new[] { 0.0 };
        public override int SolverDistance((int[] Stones, int At) state) => 8 - state.At;

        public override IEnumerable<int> Actions((int[] Stones, int At) state, int player) =>
            new[] { -1, 1 }.Select(way => state.At + way * (state.Stones[state.At] + bonus)).Where(to => to is >= 0 and <= 8);
    }
}

/// <summary>A running game: it draws numbers, wins a pack's deals, and asks a served bot for its moves.</summary>
public static class Client
{
    public static void Run(string[] args)
    {
        var rng = new Rng(-4611686018427387001);
        var deck = new[] { 1, 2, 3, 4, 5, 6 };
        rng.Shuffle(deck);
        var draws = new object[]
        {
            rng.Random(), rng.RandInt(-3, 3), rng.RandRange(int.MaxValue - 4), rng.RandRange(1L << 40),
            deck, rng.Choices(deck, new[] { 1, 0, 2, 0, 0, 0.5 }, 5), rng.Sample(deck, 3),
        };

        var pack = new Pack(File.ReadAllText(args[0]));
        var wins = pack.Deals.Select(proved =>
        {
            var hops = new Games.Hops();
            var stones = proved.Start(hops);
            foreach (string text in proved.Moves) stones = hops.Apply(stones, 0, hops.Actions(stones, 0).First(to => $"{to}" == text), rng);
            return hops.Outcome(stones)[0];
        });

        var game = new Joust();
        using var bot = new ServedBot<Joust.Table, string>(game, int.Parse(args[1]));
        var chance = new Rng(5);
        var moves = new List<string>();
        for (var state = game.Setup(chance); moves.Count < 6;)
        {
            moves.Add(bot.Think(state, state.turn % 2).Result.Action);
            state = game.Apply(state, state.turn % 2, moves.Last(), chance);
        }
        Console.WriteLine(Json.Write(new { draws, wins, picked = pack.Pick(new Rng(1), "hard").Id, moves }));
    }
}

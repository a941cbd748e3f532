// Plays the cases of test_opponents.py and test_learned.py, and prints the opponents' moves.
#nullable disable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using Kibitz;

public static class Opponents
{
    const int Step = 0, Roll = 1, Hit = 2, Show = 3, Bank = 4, Cap = 7;

    class Field
    {
        public int[] points, hands;
        public int turn, clock;
        public bool banked;
    }

    /// <summary>A class that equals only itself, so that opponents must compare actions by their contents.</summary>
    class Move
    {
        public int Kind, Size;

        public Move(int kind, int size) => (Kind, Size) = (kind, size);
    }

    // The twins of melee.py.
    class Bare : Game<Field, Move>
    {
        public int players = 2, sides = 2, die = 0, goal = 12, length = 20, stake = 0, applied;
        public bool brawl = false;

        public override int Players => players;

        public override bool? Hidden => false;

        public override Field Setup(Rng rng) =>
            new() { points = new int[players], hands = new int[players].Select(_ => rng.RandRange(4)).ToArray() };

        public override bool Simultaneous(Field state) => brawl && state.clock % 7 == 5;

        public override bool MayWait(Field state, int player) => player != state.turn && state.points[player] % 3 == 1;

        public override IEnumerable<Move> Actions(Field state, int player)
        {
            if (state.clock >= length || !(brawl || player == state.turn)) return new Move[0];
            if (MayWait(state, player)) return new[] { new Move(Hit, 2) };
            var moves = new List<Move> { new(Step, 1), new(Step, 2), new(Hit, 1), new(Opponents.Show, 0) };
            if (player != state.turn) return state.clock % 7 is 3 or 5 ? new[] { moves[0], moves[2] } : new Move[0];
            if (die > 0) moves.Add(new(Roll, die));
            if (stake > 0) moves.Add(new(Bank, 0));
            return state.clock % 9 == 8 ? moves.Take(1) : moves.Concat(moves.Take(state.points[player] % 2));
        }

        public override Field Apply(Field state, int player, Move move, Rng rng)
        {
            var (points, hands, after) = (state.points, state.hands, (player + 1) % players);
            if (move.Kind == Hit) points[after] = Math.Max(0, points[after] - move.Size - hands[player] % 2);
            else if (move.Kind == Opponents.Show) (points[player], hands[player]) = (points[player] + hands[player], (hands[player] + hands[after] + 1) % 4);
            else points[player] += move.Kind == Roll ? rng.RandRange(move.Size) : move.Size;
            state.banked |= move.Kind == Bank;
            if (stake > 0) points[player] = Math.Min(points[player], Cap);
            if (player == state.turn && (move.Kind, move.Size) != (Step, 1)) state.turn = after;
            state.clock++;
            applied++;
            return state;
        }

        public override double[] Outcome(Field state) =>
            state.banked ? state.points.Select(points => (double)points / stake).ToArray()
            : state.points.Max() < goal ? null : state.points.Select(points => points >= goal ? 1.0 : 0).ToArray();

        public override double[] Stalled(Field state) =>
            state.clock < length || length % 2 == 1 ? null : state.points.Select(points => (double)points / goal).ToArray();

        public override int[] Teams(Field state) => Enumerable.Range(0, players).Select(seat => seat % sides).ToArray();
    }

    class Open : Bare
    {
        public override Dictionary<string, double> Features(Field state, int player) =>
            new() { ["points"] = state.points[player], ["hand"] = state.hands[player] / 3.0, ["odd one"] = state.points[player] % 2 };

        public override double Progress(Field state) => (double)state.clock / (length - 3);
    }

    class Secret : Open
    {
        public override Field Redeal(Field state, int player, Rng rng)
        {
            state.hands = state.hands.Select((hand, seat) => seat == player ? hand : rng.RandRange(4)).ToArray();
            return state;
        }

        public override string Describe(Field state, int player, Move move) => $"{move.Kind} by {move.Size}";
    }

    /// <summary>It has no Redeal, and secret says what it keeps from seat 1.</summary>
    class Shy : Game<(int Clock, int Card, int Die), int>
    {
        public string secret = "";

        public override (int Clock, int Card, int Die) Setup(Rng rng) => (0, secret == "deal" ? rng.RandRange(9) : 0, 0);

        public override IEnumerable<int> Actions((int Clock, int Card, int Die) state, int player) =>
            state.Clock % 2 == player ? new[] { 1, 2 } : new int[0];

        public override (int Clock, int Card, int Die) Apply((int Clock, int Card, int Die) state, int player, int action, Rng rng) =>
            state.Clock == 30 && secret != "choice" ? (31, rng.RandRange(9), action)
            : state.Clock == 4 && secret == "choice" ? (5, action, 0)
            : (state.Clock + 1, state.Card, action);

        public override double[] Outcome((int Clock, int Card, int Die) state) => state.Clock < 40 ? null : new[] { 1.0, 0 };

        public override string Show((int Clock, int Card, int Die) state, int player) =>
            $"{state.Clock} {state.Die} {(player == 0 || secret == "" ? state.Card : 0)}";
    }

    class Seat
    {
        public string path = "";
        public int level = 0;
    }

    class Case
    {
        public string kind = "", mode = "";
        public object numbers = null;
        public int seed = 0, most = 0;
        public Seat[] seats = null;
    }

    /// <summary>Like an engine's, it runs what was posted at the next frame.</summary>
    class Frames : SynchronizationContext
    {
        public readonly Queue<Action> Waiting = new();

        public override void Post(SendOrPostCallback callback, object state) => Waiting.Enqueue(() => callback(state));
    }

    public static void Run(string[] args)
    {
        foreach (var each in Json.As<Case[]>(Json.Parse(File.ReadAllText(args[0]))))
        {
            try
            {
                Console.WriteLine(Json.Write(each.kind switch
                {
                    "Joust" => Play(new Joust(), each),
                    "Garden" => Play(Json.As<Garden>(each.numbers), each),
                    "Shy" => Play(Json.As<Shy>(each.numbers), each),
                    "Bare" => Play(Json.As<Bare>(each.numbers), each),
                    "Open" => Play(Json.As<Open>(each.numbers), each),
                    _ => Play(Json.As<Secret>(each.numbers), each),
                }));
            }
            catch (Exception error) when (error is FormatException or ArgumentException)
            {
                Console.WriteLine(Json.Write(new { refused = error.Message }));
            }
        }
    }

    static object Play<TState, TAction>(Game<TState, TAction> game, Case given)
    {
        var cpus = given.seats.Select((own, seat) =>
            new Opponent<TState, TAction>(game, File.ReadAllText(own.path), own.level == 0 ? null : own.level, new Rng(given.seed, 2 + seat))).ToArray();
        var (chance, tick, frames) = (new Rng(given.seed), new Tick<TState, TAction>(game, new Rng(given.seed, 1)), new Frames());
        var (state, moves, pauses) = (game.Setup(chance), new List<string>(), 0);
        SynchronizationContext.SetSynchronizationContext(frames);

        Choice<TAction> Ask(int seat)
        {
            if (given.mode == "choose") return cpus[seat].Choose(state, seat);
            if (given.mode == "thread") return cpus[seat].Think(state, seat).Result;
            var thinking = cpus[seat].ThinkInSlices(state, seat, 0);
            if (given.mode == "hurry") cpus[seat].Hurry();
            for (; !thinking.IsCompleted; pauses++) frames.Waiting.Dequeue()();
            return thinking.Result;
        }

        for (int count; (count = tick.Open(state)) > 0 && moves.Count < given.most;)
        {
            int acting = tick.Poll(count, (seat, _) =>
            {
                var (choice, offers) = (Ask(seat), tick.Offers[seat]);
                int index = choice.Waits ? offers.Count : offers.FindIndex(each => Json.Text(each) == Json.Text(choice.Action));
                moves.Add($"{seat} {index} {cpus[seat].Strategy}");
                return index;
            });
            for (int index = 0; index < acting; index++) state = game.Apply(state, tick.Seats[index], tick.Picks[index], chance);
        }
        return new { moves, pauses, (game as Bare)?.applied, blind = cpus.Select(cpu => cpu.BlindMoves).ToArray() };
    }
}

#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>
    /// Keeps an opponent from reading a game's secrets.
    /// A search plays on from the state that it is given. Unless Redeal first replaces what its seat
    /// cannot see, it knows every hidden card. So a game with no Redeal must show no sign of a secret.
    /// </summary>
    static class Secrets<TState, TAction> where TAction : notnull
    {
        const int Games = 4, Ticks = 200, Draws = 6, Choices = 4;

        /// <summary>The first few chances to compare views are all taken, and then one in so many.</summary>
        const int FirstLooks = 16, LookEvery = 5;

        /// <summary>Why a search may see secrets in this game, or null if it can see none.</summary>
        public static string? Sign(Game<TState, TAction> game)
        {
            if (game.Hidden == false || game.Defines(nameof(game.Redeal))) return null;
            if (game.Hidden == true) return "Hidden is true";
            if (game.Defines(nameof(game.Start))) return "it starts from a deal";
            if (!game.Copyable) return null; // a new game might wipe out the one that is being played
            var rng = new Rng();
            game.Setup(rng);
            if (Sampling.HasDrawn(rng, new Rng().Words)) return "it starts with a random deal";
            try { return game.Defines(nameof(game.Show)) ? SignInPlay(game, rng) : null; }
            catch (Exception) { return null; } // a playtest is the place to find errors in the rules
        }

        /// <summary>Play a few random games, and look for a draw or a choice that Show hides from a seat.</summary>
        static string? SignInPlay(Game<TState, TAction> game, Rng rng)
        {
            var (tick, seats) = (new Tick<TState, TAction>(game, rng), Enumerable.Range(0, game.Players));
            static bool IsDue(int count) => count < FirstLooks || count % LookEvery == 0;
            for (int games = 0, ticks = 0, draws = 0; games < Games && ticks < Ticks; games++)
            {
                var state = game.Setup(rng);
                for (int count; ticks < Ticks && (count = tick.Open(state)) > 0; ticks++)
                {
                    int acting = tick.Poll(count, (_, options) => rng.RandRange(options)), seed = rng.RandRange(1 << 30);
                    int which = rng.RandRange(acting), mover = tick.Seats[which];
                    var (before, chance, offers) = (state, new Rng(seed), tick.Offers[mover]);
                    TState After(Rng dice, TAction choice) => Enumerable.Range(0, acting).Aggregate(
                        game.Copy(before), (twin, at) => game.Apply(twin, tick.Seats[at], at == which ? choice : tick.Picks[at], dice));
                    state = After(chance, tick.Picks[which]);
                    if (Sampling.HasDrawn(chance, new Rng(seed).Words) && IsDue(draws++))
                    {
                        var twins = Enumerable.Range(seed, Draws).Select(each => After(new Rng(each), tick.Picks[which])).ToList();
                        if (seats.Any(seat => LookAlike(game, twins, seat))) return "Show() hides a random draw";
                    }
                    if (game.Players > 1 && offers.Count > 1 && IsDue(ticks))
                    {
                        var twins = rng.Sample(offers, Math.Min(offers.Count, Choices)).ConvertAll(choice => After(new Rng(seed), choice));
                        if (seats.Any(seat => seat != mover && LookAlike(game, twins, seat))) return "Show() hides a seat's choice";
                    }
                }
            }
            return null;
        }

        /// <summary>Whether two different ones of these unfinished states look the same to the seat.</summary>
        static bool LookAlike(Game<TState, TAction> game, List<TState> states, int seat) =>
            states.Where(state => game.Outcome(state) == null)
                .GroupBy(state => (game.Show(state, seat), Json.Write(game.Actions(state, seat).ToList())))
                .Any(alike => alike.Count() > 1 && alike.Select(state => Json.Write(game.Snapshot(state))).Distinct().Count() > 1);
    }
}

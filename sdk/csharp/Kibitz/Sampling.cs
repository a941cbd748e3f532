#nullable enable
namespace Kibitz
{
    using System;

    /// <summary>Trying an action whose result rests on chance, or on the choices of other seats.</summary>
    static class Sampling
    {
        /// <summary>Apply the mover's choice, with random ones for all who choose together with it.</summary>
        public static TState Play<TState, TAction>(
            Game<TState, TAction> game, Tick<TState, TAction> tick, TState state, int mover, Choice<TAction> choice, bool together, Rng chance)
            where TAction : notnull
        {
            if (!together) return choice.Waits ? state : game.Apply(state, mover, choice.Action, chance);
            int acting = tick.Poll(tick.Open(state), (seat, count) =>
                seat == mover ? (choice.Waits ? tick.Offers[seat].Count : 0) : count > 1 ? chance.RandRange(count) : 0);
            for (int index = 0; index < acting; index++)
            {
                int seat = tick.Seats[index];
                state = game.Apply(state, seat, seat == mover ? choice.Action : tick.Picks[index], chance);
            }
            return state;
        }

        /// <summary>
        /// All actions meet the same samples, whose first draws are spread evenly: twelve samples of a die
        /// show each face twice. For that, the generator's output function is run backwards.
        /// </summary>
        public static void LoadDice(Rng rng, int seed, int sample, int samples)
        {
            unchecked
            {
                uint mixed = Rng.Mix((uint)seed), a = Rng.Mix(mixed + (uint)sample);
                uint first = (uint)((((ulong)sample << 32) + mixed) / (uint)samples) * 0x38E38E39;
                rng.Words = new[] { a, (0 - (first >> 7 | first << 25)) * 0x33333333, Rng.Mix(a), Rng.Mix(Rng.Mix(a)) };
            }
        }

        public static bool HasDrawn(Rng rng, uint[] before) => !rng.Words.AsSpan().SequenceEqual(before);
    }
}

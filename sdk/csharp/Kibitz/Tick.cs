#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>One round of asking the seats. It draws from its streams exactly as Kibitz's own loop does.</summary>
    sealed class Tick<TState, TAction> where TAction : notnull
    {
        public const int Over = -1, Stuck = 0;

        /// <summary>Each seat's actions. The lists are filled afresh by each Open.</summary>
        public readonly List<TAction>[] Offers;

        /// <summary>Whether each seat has one more option after its actions, which is to wait.</summary>
        public readonly bool[] MayWait;

        /// <summary>The seats to ask, in order. After Poll, those that act.</summary>
        public readonly int[] Seats;

        /// <summary>After Poll, their actions.</summary>
        public readonly TAction[] Picks;

        /// <summary>Whether they choose simultaneously. It has a meaning only when several are asked.</summary>
        public bool Together;

        /// <summary>The stream Rng.SeatOrder.</summary>
        public readonly Rng Order;

        readonly Game<TState, TAction> game;

        /// <summary>What most games give a seat whose turn it is not. AddRange is slow even for that.</summary>
        readonly TAction[] none = Array.Empty<TAction>();

        public Tick(Game<TState, TAction> game, Rng order)
        {
            this.game = game;
            Order = order;
            Offers = Enumerable.Range(0, game.Players).Select(_ => new List<TAction>()).ToArray();
            MayWait = new bool[game.Players];
            Seats = new int[game.Players];
            Picks = new TAction[game.Players];
        }

        /// <summary>List every seat's actions. Returns how many seats to ask, or Over, or Stuck.</summary>
        public int Open(TState state)
        {
            if (game.Outcome(state) != null) return Over;
            int count = 0, bound = 0;
            for (int seat = 0; seat < Seats.Length; seat++)
            {
                var offer = Offers[seat];
                offer.Clear();
                var actions = game.Actions(state, seat);
                if (!ReferenceEquals(actions, none)) offer.AddRange(actions);
                MayWait[seat] = offer.Count > 0 && game.MayWait(state, seat);
                if (offer.Count == 0) continue;
                Seats[count++] = seat;
                if (!MayWait[seat]) bound++;
            }
            if (bound == 0) return Stuck;
            if (count == 1) return 1;
            Together = game.Simultaneous(state);
            return Together ? count : OrderSeats(count, bound);
        }

        /// <summary>Ask the seats in order. Returns how many act: one, unless they choose together.</summary>
        /// <param name="count">What Open returned.</param>
        /// <param name="pick">From a seat and its number of options to the index of one.</param>
        public int Poll(int count, Func<int, int, int> pick)
        {
            int acting = 0;
            for (int index = 0; index < count; index++)
            {
                int seat = Seats[index];
                int option = pick(seat, Offers[seat].Count + (MayWait[seat] ? 1 : 0));
                if (option == Offers[seat].Count) continue;
                Seats[acting] = seat;
                Picks[acting++] = Offers[seat][option];
                if (!Together) break;
            }
            return acting;
        }

        /// <summary>A pick for which every seat chooses at random, each from its own stream.</summary>
        public static Func<int, int, int> RandomSeats(Rng[] streams) =>
            (seat, options) => options > 1 ? streams[seat].RandRange(options) : 0;

        /// <summary>Seats that may wait come first, shuffled, and then one of those that must act.</summary>
        int OrderSeats(int count, int bound)
        {
            int wanted = bound > 1 ? Order.RandRange(bound) : 0, free = 0, last = 0;
            for (int index = 0; index < count; index++)
            {
                int seat = Seats[index];
                if (MayWait[seat])
                {
                    int place = free > 0 ? Order.RandRange(free + 1) : 0;
                    Seats[free++] = Seats[place];
                    Seats[place] = seat;
                }
                else if (wanted-- == 0) last = seat;
            }
            Seats[free] = last;
            return free + 1;
        }
    }
}

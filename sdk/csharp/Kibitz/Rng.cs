#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>The source of all chance: xoshiro128**, with the same streams as Python's kibitz.Rng.</summary>
    public sealed class Rng
    {
        /// <summary>The streams of one game's seed. Seat n's bot has stream FirstBot + n.</summary>
        public const int Chance = 0, SeatOrder = 1, FirstBot = 2;

        uint a, b, c, d;

        public Rng(long seed = 0, int stream = Chance) => Reseed(seed, stream);

        /// <summary>The whole state, as four numbers.</summary>
        public uint[] Words
        {
            get => new[] { a, b, c, d };
            set => (a, b, c, d) = (value[0], value[1], value[2], value[3]);
        }

        /// <summary>Start again as one of a seed's independent generators.</summary>
        public void Reseed(long seed, int stream = Chance)
        {
            unchecked
            {
                c = Mix((uint)seed);
                d = Mix(c ^ (uint)(seed >> 32));
                a = Mix(d ^ (uint)stream);
                b = Mix(a);
            }
        }

        /// <summary>A number from 0 up to, but not including, 1.</summary>
        public double Random() => ((long)(Next() >> 5) << 26 | Next() >> 6) / 9007199254740992.0;

        /// <summary>A whole number from 0 up to, but not including, count.</summary>
        public int RandRange(int count)
        {
            if (count < 1) throw new ArgumentException("there is nothing to draw from: the range or list is empty");
            while (true)
            {
                long product = Next() * (long)count, low = product & uint.MaxValue;
                if (low >= count || low >= (1L << 32) % count) return (int)(product >> 32);
            }
        }

        /// <inheritdoc cref="RandRange(int)"/>
        public long RandRange(long count)
        {
            if (count <= int.MaxValue) return RandRange((int)Math.Max(count, 0));
            while (true)
            {
                long value = 0;
                for (long rest = count - 1; rest > 0; rest >>= 1) value = value << 1 | Next() >> 31;
                if (value < count) return value;
            }
        }

        /// <summary>A whole number from low to high, both included.</summary>
        public int RandInt(int low, int high) => (int)(low + RandRange((long)high - low + 1));

        /// <summary>One of the items.</summary>
        public T Choice<T>(IReadOnlyList<T> items) => items[RandRange(items.Count)];

        /// <summary>So many items, which may repeat, each drawn in proportion to its weight.</summary>
        public List<T> Choices<T>(IReadOnlyList<T> items, IReadOnlyList<double>? weights = null, int count = 1)
        {
            double total = weights?.Aggregate(0.0, (sum, weight) => sum + weight) ?? 0;
            if (weights != null && (weights.Count != items.Count || !(total > 0) || weights.Any(weight => weight < 0)))
                throw new ArgumentException("Choices needs one weight an item, none below 0 and one above 0");
            var chosen = new List<T>(count);
            while (chosen.Count < count) chosen.Add(weights == null ? Choice(items) : items[Weighted(weights, total)]);
            return chosen;
        }

        /// <summary>Put the items in a random order, in place.</summary>
        public void Shuffle<T>(IList<T> items)
        {
            for (int last = items.Count - 1; last > 0; last--)
            {
                int other = RandRange(last + 1);
                (items[last], items[other]) = (items[other], items[last]);
            }
        }

        /// <summary>Pool the piles, shuffle them, and deal them back at their old sizes.</summary>
        public void ShuffleTogether<T>(params IList<T>[] piles)
        {
            var pool = piles.SelectMany(pile => pile).ToList();
            Shuffle(pool);
            int left = pool.Count;
            foreach (var pile in piles)
                for (int place = 0; place < pile.Count; place++) pile[place] = pool[--left];
        }

        /// <summary>So many of the items in a random order, none taken twice.</summary>
        public List<T> Sample<T>(IEnumerable<T> items, int count)
        {
            var pool = items.ToList();
            if (count < 0 || count > pool.Count)
                throw new ArgumentException("Sample cannot take more items than there are, or fewer than 0");
            for (int first = 0; first < count; first++)
            {
                int other = first + RandRange(pool.Count - first);
                (pool[first], pool[other]) = (pool[other], pool[first]);
            }
            return pool.GetRange(0, count);
        }

        internal static uint Mix(uint word)
        {
            unchecked
            {
                word += 0x9E3779B9;
                word = (word ^ word >> 16) * 0x21F0AAAD;
                word = (word ^ word >> 15) * 0x735A2D97;
                return word ^ word >> 15;
            }
        }

        uint Next()
        {
            unchecked
            {
                uint scaled = b * 5, shifted = b << 9;
                c ^= a;
                d ^= b;
                a ^= d;
                b ^= c;
                c ^= shifted;
                d = d << 11 | d >> 21;
                return (scaled << 7 | scaled >> 25) * 9;
            }
        }

        int Weighted(IReadOnlyList<double> weights, double total)
        {
            double target = Random() * total, reached = 0;
            int chosen = 0;
            for (int index = 0; index < weights.Count && reached <= target; index++)
            {
                if (weights[index] > 0) chosen = index;
                reached += weights[index];
            }
            return chosen;
        }
    }
}

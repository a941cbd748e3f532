#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Linq;
    using System.Text.RegularExpressions;
    using static System.FormattableString;
    using NamedInputs = System.Collections.Generic.IEnumerable<(string Name, double Weight)>;
    using Sums = System.Collections.Generic.Dictionary<int, double>;

    /// <summary>
    /// Turns parsed JSON into a learned bot's inputs: named numbers, such as sides[me].hand[]=Fireball with weight 1.
    /// A place is one path into the data as one seat sees it. That seat is "me", and the next "me+1".
    /// </summary>
    sealed class Place
    {
        public const double UsualScale = 10;

        /// <summary>A list of more cells than this is a board.</summary>
        const int LongList = 8;

        const int Deepest = 10, MostItems = 500, LongestText = 80, Exact = 12, ExactInLists = 255, Largest = 3, Bits = 128;

        /// <summary>What Redeal has drawn is a fair guess, but a noisy one.</summary>
        const double SecretWeight = 0.25;

        readonly (BotFile File, int Seat, int Players) reader;
        readonly string path, shape;
        readonly string? kind;
        readonly int depth;
        readonly double weight;
        readonly Dictionary<string, Place> fields = new();
        readonly List<Place> cells = new();

        /// <summary>The inputs of each plain value that it has held.</summary>
        readonly Dictionary<object, List<(int Number, float Weight)>> known = new();

        /// <summary>The places of a pile's size, of any of its items, and of its last.</summary>
        (Place Size, Place Any, Place Last)? pile;

        /// <summary>It is in a pile or on a board, where a number is as likely a name as an amount.</summary>
        bool isItem;

        /// <summary>How many cells the board has on which it lies.</summary>
        double cellsAround = 1;

        public Place((BotFile File, int Seat, int Players) reader, string path = "", string shape = "", Place? above = null)
        {
            (this.reader, this.path, this.shape, kind) = (reader, path, shape, reader.File.Kinds.GetValueOrDefault(shape));
            (depth, weight) = above == null ? (0, 1) : (above.depth + 1, above.weight);
            // Without previews it practised on true states, and so was not let look at secrets.
            if (reader.File.Secrets.Contains(path)) weight = reader.File.Previews ? SecretWeight : 0;
            if (kind == "ignored" || depth > Deepest) weight = 0;
            if (above == null && reader.File.Apart) fields["state"] = Below($"state of {reader.Seat}", "state");
        }

        /// <summary>A number's size, and the two nearest marks on a ruler on which 3 is far from 4, but 90 near 100.</summary>
        public static NamedInputs NumberInputs(string path, double number, double scale)
        {
            if (!(Math.Abs(number) < 1e300)) yield break;
            yield return (path, Math.Clamp(number / scale, -Largest, Largest));
            if (number % 1 == 0 && Math.Abs(number) <= Exact) yield return (Invariant($"{path}={(int)number}"), 1);
            double spot = Math.Sign(number) * 2 * Math.Log(1 + Math.Abs(number), 2);
            int mark = (int)Math.Floor(spot);
            yield return (Invariant($"{path}~{mark}"), mark + 1 - spot);
            yield return (Invariant($"{path}~{mark + 1}"), spot - mark);
        }

        /// <summary>A text's length as Kibitz counts it, in which an emoji is one letter.</summary>
        public static int LengthOf(string text) => text.Length - text.Count(char.IsLowSurrogate);

        /// <summary>Add the inputs of all that a value holds.</summary>
        public void Walk(object? value, Sums sums)
        {
            if (weight == 0 || value == null) return;
            switch (value)
            {
                case List<object?> items when kind is "by seat" or "cells": WalkCells(items, sums); break;
                case List<object?> items: WalkPile(items, sums); break;
                case Dictionary<string, object?> entries when kind == "by seat":
                    var seats = entries.Keys.OrderBy(key => key.Length).ThenBy(key => key, StringComparer.Ordinal);
                    WalkCells(seats.Select(key => entries[key]).ToList(), sums);
                    break;
                case Dictionary<string, object?> entries:
                    foreach (var (name, item) in entries) Field(name).Walk(item, sums);
                    break;
                default:
                    foreach (var input in InputsOf(value)) sums[input.Number] = sums.GetValueOrDefault(input.Number) + input.Weight;
                    break;
            }
        }

        public Place Field(string name)
        {
            if (fields.TryGetValue(name, out var place)) return place;
            string step = (path == "" ? "" : ".") + Regex.Replace(name, "[=~&]", "_"); // these end the path in an input's name
            return fields[name] = Below(step, step);
        }

        /// <summary>Those of a text, a number or a bool.</summary>
        public List<(int Number, float Weight)> InputsOf(object value)
        {
            if (known.TryGetValue(value, out var inputs)) return inputs;
            // Each cell of a board counts for less, or the board would drown all else.
            double factor = weight * Math.Sqrt(Math.Min(1, LongList / cellsAround));
            return known[value] = reader.File.Numbered(value is string text ? TextInputs(text) : NumberInputs(value), factor);
        }

        void WalkCells(List<object?> items, Sums sums)
        {
            for (int index = 0; index < Math.Min(items.Count, MostItems); index++)
            {
                if (index == cells.Count) cells.Add(Cell(index));
                cells[index].Walk(items[index], sums);
            }
        }

        Place Cell(int index)
        {
            var place = Below(kind == "by seat" ? $"[{SeatName(index)}]" : $"[{index}]", "[]");
            place.cellsAround = cellsAround * reader.File.Scales.GetValueOrDefault($"{shape}#", 1);
            place.isItem = kind == "cells" && place.cellsAround > LongList;
            return place;
        }

        /// <summary>How many it holds, each wherever it lies, and which is the last if all are plain.</summary>
        void WalkPile(List<object?> items, Sums sums)
        {
            if (items.Count == 0) return;
            var (size, any, last) = pile ??= (Below("#", "#"), Below("[]", "[]"), Below("[last]", "[]"));
            any.isItem = last.isItem = true;
            size.Walk(items.Count, sums);
            var kept = items.Count > MostItems ? items.GetRange(items.Count - MostItems, MostItems) : items;
            foreach (var item in kept) any.Walk(item, sums);
            if (!kept.Exists(item => item is List<object?> or Dictionary<string, object?>)) last.Walk(kept[kept.Count - 1], sums);
        }

        Place Below(string step, string shapeStep) => new(reader, path + step, shape + shapeStep, this);

        NamedInputs TextInputs(string text)
        {
            int end = 0;
            for (int letters = 0; letters < LongestText && end < text.Length; letters++) end += char.IsSurrogatePair(text, end) ? 2 : 1;
            if (end > 0) yield return ($"{path}={text.Substring(0, end)}{ForSeat()}", 1);
        }

        NamedInputs NumberInputs(object value)
        {
            double number = Convert.ToDouble(value, CultureInfo.InvariantCulture);
            bool isWhole = number % 1 == 0;
            if (kind == "seat" && isWhole && number >= 0 && number < reader.Players) return new[] { ($"{path}={SeatName((int)number)}", 1.0) };
            if (kind == "bits" && isWhole) return Enumerable.Range(0, Bits).Where(bit => HasBit(value, number, bit)).Select(bit => ($"{path}&{bit}", 0.5));
            if (isItem && isWhole && Math.Abs(number) <= ExactInLists) return new[] { (Invariant($"{path}={(int)number}{ForSeat()}"), 1.0) };
            return number == 0 ? Array.Empty<(string, double)>() : NumberInputs(path, number, reader.File.Scales.GetValueOrDefault(shape, UsualScale));
        }

        /// <summary>A negative number's high bits are all set.</summary>
        static bool HasBit(object value, double number, int bit) => value switch
        {
            long bits => (bits >> Math.Min(bit, 63) & 1) == 1,
            ulong bits => bit < 64 && (bits >> bit & 1) == 1,
            _ => Math.Floor(number / Math.Pow(2, bit)) % 2 != 0,
        };

        /// <summary>Who owns a mark on a board is not known, so each seat has learned it apart.</summary>
        string ForSeat() => cellsAround > LongList && reader.Players > 1 ? $" for {reader.Seat}" : "";

        string SeatName(int other) => (other - reader.Seat + reader.Players) % reader.Players is var after and > 0 ? $"me+{after}" : "me";
    }
}

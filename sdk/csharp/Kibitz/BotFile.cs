#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Text.RegularExpressions;
    using Table = System.Collections.Generic.Dictionary<string, object?>;

    /// <summary>A learned bot's file: how it reads a game, the names of its inputs, and its weights.</summary>
    sealed class BotFile
    {
        const long Version = 1;

        /// <summary>The skill of each level of difficulty, weakest first.</summary>
        public readonly double[] Levels;

        /// <summary>It reads only what Show gives its seat.</summary>
        public readonly bool SeesShow;

        /// <summary>It tries each action on a copy of the state.</summary>
        public readonly bool Previews;

        /// <summary>The seat's number is an input.</summary>
        public readonly bool TellsSeat;

        /// <summary>Each seat has its own inputs for the state.</summary>
        public readonly bool Apart;

        /// <summary>What each part is, by its shape: its path, with [] for any item.</summary>
        public readonly Dictionary<string, string> Kinds;

        /// <summary>How large each number gets, by its shape.</summary>
        public readonly Dictionary<string, double> Scales;

        /// <summary>The paths of the parts that Redeal changes.</summary>
        public readonly HashSet<string> Secrets;

        /// <summary>The network's rows, as little-endian 16-bit floats.</summary>
        public readonly byte[] Weights;

        readonly Dictionary<string, int> numbers = new();

        /// <param name="json">The file's text.</param>
        /// <param name="game">What Kibitz calls the game that it is to play.</param>
        public BotFile(string json, string game)
        {
            var data = As<Table>(OrDamaged(() => Json.Parse(json)));
            if (data.GetValueOrDefault("version") is var version && version is not Version)
                throw Refusal($"it has version {version}, and this SDK reads {Version}. Copy in the SDK of the Kibitz that wrote it");
            if (Field<string>(data, "game") != game) throw Refusal($"it learned {data["game"]}, not {game}. Train one with `kibitz learn`");
            var (layout, inputs) = (Field<Table>(data, "layout"), Field<List<object?>>(data, "inputs"));
            Levels = Field<List<object?>>(data, "levels").Select(Number).ToArray();
            SeesShow = Field<string>(layout, "sees") switch { "show" => true, "state" => false, _ => throw Damaged() };
            (Previews, TellsSeat) = (Field<bool>(layout, "previews"), Field<bool>(layout, "tells_seat"));
            Apart = layout.GetValueOrDefault("apart") is true;
            Kinds = Field<Table>(layout, "kinds").ToDictionary(each => each.Key, each => As<string>(each.Value));
            Scales = Field<Table>(layout, "scales").ToDictionary(each => each.Key, each => Number(each.Value));
            Secrets = new(Field<List<object?>>(layout, "secrets").Select(As<string>));
            Weights = OrDamaged(() => Convert.FromBase64String(Field<string>(data, "weights")));
            if (Levels.Any(skill => skill < 0 || skill > 1) || Scales.Values.Any(scale => scale <= 0)) throw Damaged();
            if (Weights.Length != Network.SizeOfWeights(inputs.Count) || Crc32(Weights) != Field<long>(data, "checksum")) throw Damaged();
            for (int number = 0; number < inputs.Count; number++) numbers[As<string>(inputs[number])] = number;
        }

        /// <summary>Whether a text is meant as a learned bot, even if it has been cut short.</summary>
        public static bool IsBotFile(string json) => Regex.IsMatch(json, @"""format""\s*:\s*""kibitz-bot""");

        /// <summary>Those of the inputs that the bot has met in practice, by number. Their weights have 32 bits, as in Kibitz.</summary>
        public List<(int Number, float Weight)> Numbered(IEnumerable<(string Name, double Weight)> named, double factor = 1)
        {
            var inputs = new List<(int, float)>();
            foreach (var (name, weight) in named)
                if (weight != 0 && numbers.TryGetValue(name, out int number)) inputs.Add((number, (float)(weight * factor)));
            return inputs;
        }

        static uint Crc32(byte[] bytes)
        {
            var table = new uint[256];
            for (uint index = 0; index < table.Length; index++)
            {
                uint entry = index;
                for (int bit = 0; bit < 8; bit++) entry = entry >> 1 ^ ((entry & 1) == 1 ? 0xEDB88320 : 0);
                table[index] = entry;
            }
            uint sum = uint.MaxValue;
            foreach (byte each in bytes) sum = sum >> 8 ^ table[(sum ^ each) & 255];
            return ~sum;
        }

        static T Field<T>(Table table, string key) => As<T>(table.GetValueOrDefault(key));

        static T As<T>(object? value) => value is T fitting ? fitting : throw Damaged();

        static double Number(object? value) => value is long whole ? whole : As<double>(value);

        static T OrDamaged<T>(Func<T> read)
        {
            try { return read(); }
            catch (FormatException) { throw Damaged(); }
        }

        static FormatException Damaged() => Refusal("it is damaged. Write it again with `kibitz ship`");

        static FormatException Refusal(string problem) => new($"Cannot use this learned bot: {problem}.");
    }
}

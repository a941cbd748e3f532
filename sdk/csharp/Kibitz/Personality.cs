#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Linq;
    using Curves = System.Collections.Generic.Dictionary<string, double[]>;

    /// <summary>
    /// A personality file: its search, its curves and its strategies.
    /// A curve holds values at even steps from the start of a game to its end.
    /// </summary>
    sealed class Personality
    {
        const int Version = 1;
        const double UsualScale = 20;

        sealed class Strategy
        {
            public Curves Weights = new(), Prospects = new();
            public double Lean;
        }

        public readonly string Search;

        /// <summary>The search's options. A budget of 0 sets no limit.</summary>
        public readonly Dictionary<string, double> Options = new() { ["nodes"] = 0, ["depth"] = 0, ["seconds"] = 0, ["skill"] = 1 };

        /// <summary>The weight of a feature that has no curve.</summary>
        public readonly double OtherWeight = 1;

        public readonly double Rivalry = 1, Scale = UsualScale;

        /// <summary>The skill of each level of difficulty, weakest first.</summary>
        public readonly double[] Levels = Array.Empty<double>();

        readonly Curves weights = new();
        readonly Dictionary<string, Strategy> strategies = new();
        readonly double margin, patience = 3;

        public Personality(string json)
        {
            var data = Table(Parse(json), "it");
            if (data.TryGetValue("version", out var version) && Number(version, "version") != Version)
                throw Refusal($"it has version {version}, and this SDK reads {Version}");
            string[] search = $"{data.GetValueOrDefault("search", "beam")}:".Split(':');
            Search = search[0];
            ReadOptions(search[1]);
            foreach (var (key, value) in data)
            {
                switch (key)
                {
                    case "version" or "name" or "search": break;
                    case "rivalry": Rivalry = Number(value, key); break;
                    case "scale": Scale = Number(value, key); break;
                    case "margin": margin = Number(value, key); break;
                    case "patience": patience = Number(value, key); break;
                    case "levels": Levels = Points(value, key); break;
                    case "weights": (weights, OtherWeight) = (ReadCurves(value), 0); break;
                    case "strategies": strategies = Table(value, key).ToDictionary(each => each.Key, ReadStrategy); break;
                    default: throw Unknown(key);
                }
            }
        }

        public bool HasStrategies => strategies.Count > 0;

        /// <summary>Whether it says anything about how to judge a position.</summary>
        public bool HasTaste => OtherWeight == 0 || HasStrategies || Rivalry != 1 || Scale != UsualScale;

        /// <summary>Each named feature's weight, with this strategy and at this point of the game.</summary>
        public Dictionary<string, double> WeightsAt(string? strategy, double progress)
        {
            var read = new Dictionary<string, double>();
            foreach (var (name, curve) in strategy == null ? weights : weights.Concat(strategies[strategy].Weights))
                read[name] = At(curve, progress);
            return read;
        }

        /// <summary>The strategy to follow next. Another must lead by the margin, and this one have had its turns.</summary>
        public string? Reconsider(string? old, int turns, Dictionary<string, double> features, double progress)
        {
            var (best, most, kept) = (old, double.NegativeInfinity, double.NegativeInfinity);
            foreach (var (title, strategy) in strategies)
            {
                double total = strategy.Lean;
                foreach (var (name, curve) in strategy.Prospects) total += At(curve, progress) * features.GetValueOrDefault(name);
                if (total > most) (best, most) = (title, total);
                if (title == old) kept = total;
            }
            return old == null || (most - kept > margin && turns >= patience) ? best : old;
        }

        static double At(double[] curve, double progress)
        {
            int last = curve.Length - 1;
            double place = Math.Clamp(progress, 0, 1) * last;
            int before = (int)place;
            return curve[before] + (curve[Math.Min(before + 1, last)] - curve[before]) * (place - before);
        }

        void ReadOptions(string listed)
        {
            if (Search == "mcts") (Options["sims"], Options["exploration"], Options["rollout"]) = (0, 0.7, 2);
            else if (Search is "greedy" or "beam" or "alphabeta") (Options["samples"], Options["redeals"], Options["enough"]) = (12, 6, 0);
            else throw Refusal($"there is no search called '{Search}'");
            if (Search == "beam") Options["width"] = 4;
            foreach (string entry in listed.Split(','))
            {
                string[] parts = $"{entry}=".Split('=');
                string name = parts[0].Trim(), text = parts[1].Trim().ToLowerInvariant();
                if (name == "" || text == "none") continue;
                if (!Options.ContainsKey(name)) throw Unknown(name);
                if (!double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double value))
                    throw Refusal($"{name} must be a number");
                Options[name] = value;
                bool mayBeZero = name is "skill" or "exploration" or "rollout";
                if (!(value > 0 || (value == 0 && mayBeZero)) || Options["skill"] > 1) throw Refusal($"{name} cannot be {text}");
            }
        }

        static Strategy ReadStrategy(KeyValuePair<string, object?> entry)
        {
            var strategy = new Strategy();
            foreach (var (key, value) in Table(entry.Value, entry.Key))
            {
                if (key == "weights") strategy.Weights = ReadCurves(value);
                else if (key == "prospects") strategy.Prospects = ReadCurves(value);
                else strategy.Lean = key == "lean" ? Number(value, key) : throw Unknown(key);
            }
            return strategy;
        }

        static Curves ReadCurves(object? weights) => Table(weights, "a list of weights").ToDictionary(
            each => each.Key,
            each => Points(each.Value, each.Key) is { Length: > 0 } curve ? curve : throw Refusal($"{each.Key} must be a number"));

        static double[] Points(object? value, string name) =>
            (value as List<object?> ?? new List<object?> { value }).Select(point => Number(point, name)).ToArray();

        static double Number(object? value, string name) =>
            value is long whole ? whole : value as double? ?? throw Refusal($"{name} must be a number");

        static Dictionary<string, object?> Table(object? value, string name) =>
            value as Dictionary<string, object?> ?? throw Refusal($"{name} must be an object");

        static object? Parse(string json)
        {
            try { return Json.Parse(json); }
            catch (FormatException) { throw Refusal("it is not JSON"); }
        }

        static FormatException Unknown(string key) => Refusal($"there is no '{key}' here");

        static FormatException Refusal(string problem) => new($"Cannot use this personality: {problem}. Write it with `kibitz ship`.");
    }
}

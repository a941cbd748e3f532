#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>One deal of a pack, with its proof.</summary>
    public sealed class ProvedDeal
    {
        readonly Dictionary<string, object?> entry;

        internal ProvedDeal(Dictionary<string, object?> entry) => this.entry = entry;

        public string Id => Json.Text(entry["id"]!);

        /// <summary>What the game's Start takes.</summary>
        public object? Deal => Json.Copy(entry["deal"]);

        /// <summary>The rule numbers that differ from the game's.</summary>
        public IReadOnlyDictionary<string, object?> Settings => (Dictionary<string, object?>)entry["settings"]!;

        /// <summary>The texts of the actions that win it.</summary>
        public string[] Moves => Json.As<string[]>(entry["moves"]);

        /// <summary>"easy", "medium" or "hard".</summary>
        public string Difficulty => (string)entry["difficulty"]!;

        /// <summary>From 0 to 1, higher for harder.</summary>
        public double Rating => Json.As<double>(entry["rating"]);

        /// <summary>Give a new game the deal's rule numbers, and return its first state.</summary>
        public TState Start<TState, TAction>(Game<TState, TAction> game) where TAction : notnull
        {
            RuleNumbers.Change(game, Settings);
            return game.Start(Deal, new Rng());
        }
    }

    /// <summary>A pack of proved deals, as `kibitz pack` writes it.</summary>
    public sealed class Pack
    {
        const long KnownVersion = 1;

        /// <param name="text">The whole file. In Unity, name it .txt and pass a TextAsset's text.</param>
        /// <exception cref="FormatException">The text is no pack.</exception>
        public Pack(string text) =>
            Deals = text.Split('\n').Select((line, index) => line.Trim().Length > 0 ? Read(line, index + 1) : null).OfType<ProvedDeal>().ToList();

        public IReadOnlyList<ProvedDeal> Deals { get; }

        /// <summary>One of the deals at random, or one of those of a difficulty.</summary>
        public ProvedDeal Pick(Rng rng, string? difficulty = null) =>
            rng.Choice(Deals.Where(deal => difficulty == null || deal.Difficulty == difficulty).ToList());

        static ProvedDeal Read(string line, int number)
        {
            string problem = $"Line {number} is not from a Kibitz pack of version {KnownVersion}.";
            try
            {
                if (Json.Parse(line) is Dictionary<string, object?> entry
                    && entry.GetValueOrDefault("format") is "kibitz-pack"
                    && entry.GetValueOrDefault("version") is KnownVersion) return new ProvedDeal(entry);
            }
            catch (FormatException error)
            {
                throw new FormatException(problem, error);
            }
            throw new FormatException(problem);
        }
    }
}

#nullable enable
using System.Collections.Generic;
using System.Linq;
using Kibitz;

/// <summary>
/// Joust: spend energy on cards from a hidden hand, and unhorse the other knight.
/// Change it into your own game, and run `kibitz check` and `kibitz playtest` on it as you go.
/// Names such as Kibitz.Rng are in full, in case your game has an Rng of its own.
/// </summary>
public class Joust : Game<Joust.Table, string>
{
    public class Card
    {
        public int cost, damage, die, armor;
    }

    public class Knight
    {
        public int health, energy, armor;
        public List<string> hand = new();
    }

    /// <summary>The state: everything that changes during a game.</summary>
    public class Table
    {
        public List<Knight> knights = new();
        public List<string> deck = new();
        public int turn;
    }

    // Each public field is a rule number, which you can change for one run: --set cards.Jab.damage=3
    public int health = 14;
    public int turns = 40;
    public Dictionary<string, Card> cards = new()
    {
        ["Jab"] = new Card { cost = 1, damage = 2 },
        ["Charge"] = new Card { cost = 4, damage = 7 },
        ["Gamble"] = new Card { cost = 2, die = 6 },
        ["Guard"] = new Card { cost = 1, armor = 3 },
    };

    /// <summary>The first state. All chance must come from rng.</summary>
    public override Table Setup(Kibitz.Rng rng)
    {
        var state = new Table();
        foreach (string name in cards.Keys) state.deck.AddRange(System.Linq.Enumerable.Repeat(name, 5));
        rng.Shuffle(state.deck);
        for (int seat = 0; seat < Players; seat++)
        {
            // The second knight starts with armor, to make up for going second.
            var knight = new Knight { health = health, energy = 2, armor = seat };
            while (knight.hand.Count < 3) knight.hand.Add(Draw(state.deck));
            state.knights.Add(knight);
        }
        return state;
    }

    /// <summary>What this player may do now. Every player is asked, so one of them gets nothing.</summary>
    public override IEnumerable<string> Actions(Table state, int player)
    {
        if (player != state.turn % 2) return System.Array.Empty<string>();
        var knight = state.knights[player];
        var actions = new List<string> { "rest" };
        foreach (string name in knight.hand)
            if (cards[name].cost <= knight.energy && !actions.Contains(name)) actions.Add(name);
        return actions;
    }

    /// <summary>Carry out one action, and return the state.</summary>
    public override Table Apply(Table state, int player, string action, Kibitz.Rng rng)
    {
        Knight knight = state.knights[player], rival = state.knights[1 - player];
        state.turn += 1;
        if (action == "rest")
        {
            knight.energy += 3;
            return state;
        }
        var card = cards[action];
        int damage = card.damage + (card.die > 0 ? rng.RandInt(1, card.die) : 0);
        int blocked = System.Math.Min(damage, rival.armor);
        rival.armor -= blocked;
        rival.health -= damage - blocked;
        knight.armor += card.armor;
        knight.energy -= card.cost;
        knight.hand[knight.hand.IndexOf(action)] = Draw(state.deck);
        state.deck.Insert(0, action);
        return state;
    }

    /// <summary>Null while the game goes on, then a score for each seat: 1 to win, 0 to lose.</summary>
    public override double[]? Outcome(Table state)
    {
        int first = state.knights[0].health, second = state.knights[1].health;
        if (System.Math.Min(first, second) > 0 && state.turn < turns) return null;
        return first == second ? new[] { 0.5, 0.5 } : first > second ? new[] { 1.0, 0 } : new[] { 0, 1.0 };
    }

    static string Draw(List<string> deck)
    {
        string top = deck[^1];
        deck.RemoveAt(deck.Count - 1);
        return top;
    }

    // Those four methods are enough. The rest are optional.

    /// <summary>Mix up what this player cannot see, so that bots cannot cheat.</summary>
    public override Table Redeal(Table state, int player, Kibitz.Rng rng)
    {
        rng.ShuffleTogether(state.knights[1 - player].hand, state.deck);
        return state;
    }

    /// <summary>Name the content that an action uses, and the playtest will count and weigh it.</summary>
    public override IEnumerable<string> Tags(Table state, int player, string action) =>
        action == "rest" ? System.Array.Empty<string>() : new[] { "card:" + action };

    /// <summary>All the content that should come up. The playtest reports any that never does.</summary>
    public override IEnumerable<string> Catalog() => cards.Keys.Select(name => "card:" + name);

    /// <summary>What a CPU opponent may care about. A personality says how much.</summary>
    public override Dictionary<string, double> Features(Table state, int player)
    {
        var knight = state.knights[player];
        return new() { ["health"] = knight.health, ["armor"] = knight.armor, ["energy"] = knight.energy };
    }

    public override double Progress(Table state) => (double)state.turn / turns;

    public override string Show(Table state, int player)
    {
        Knight own = state.knights[player], rival = state.knights[1 - player];
        return $"You: {Status(own)}. Rival: {Status(rival)}. Hand: {string.Join(", ", own.hand)}.";
    }

    static string Status(Knight knight) => $"{knight.health} health, {knight.armor} armor, {knight.energy} energy";
}

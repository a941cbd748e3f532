// A game whose state holds all that a default copy must get right. Seat 0 wins only by "strike".
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Kibitz;

public static class Copies
{
    public static void Run(string[] args)
    {
        var game = new Lair();
        if (args[0] != "screen")
        {
            game.loose = args[0] == "Loose";
            Bridge.Run(game);
            return;
        }
        var cave = game.Setup(new Rng());
        var screen = new Screen();
        int heard = 0;
        cave.ogre.Hurt += screen.Draw;
        cave.ogre.Hurt += _ => heard += 1 + cave.turn;
        cave.Moved += () => heard++;
        cave.changed = screen.Draw;
        var choice = new Opponent<Cave, string>(game, "{\"version\": 1, \"search\": \"mcts:sims=50\"}").Choose(cave, 0);
        var split = game.Copy(cave);
        split.target = game.Copy(cave).ogre;
        bool exactKeys = game.Key(game.Copy(cave)) == game.Key(game.Copy(game.Copy(cave))) && game.Key(split) != game.Key(game.Copy(cave));
        Console.WriteLine(Json.Write(new object[] { choice.Action, heard + screen.draws, cave.ogre.Health, exactKeys }));
    }

    class Screen
    {
        public int draws;

        public void Draw(int _) => draws++;
    }

    record Rank(int Level)
    {
        public static Rank Chief = new(3);
    }

    class Weapon
    {
        public int damage = 1;
    }

    static class Armory
    {
        public static readonly Dictionary<string, List<Weapon>> Racks = new() { ["wall"] = new() { new Weapon() } };
        public static Weapon Spare = new();
    }

    class Ogre
    {
        public event Action<int>? Hurt;
        public int hits;
        int health = 2;

        public int Health
        {
            get => health;
            set
            {
                (health, hits) = (value, hits + 1);
                Hurt?.Invoke(value);
            }
        }
    }

    class Cave
    {
        public event Action Moved = delegate { };
        public Action<int>? changed;
        public Action reward = null!;
        public Ogre ogre = new(), target = null!;
        public HashSet<Ogre> awake = new();
        public Weapon[] weapons = null!;
        public Rank rank = Rank.Chief;
        public int turn, roars, gold;

        public void Roar(int _) => roars++;

        public void Move()
        {
            changed?.Invoke(++turn);
            if (changed == null) turn++;
            Moved();
        }
    }

    class Lair : Game<Cave, string>
    {
        internal bool loose;
        public Weapon club = new();

        Weapon Third => loose ? Armory.Spare : club;

        public override Cave Setup(Rng rng)
        {
            var cave = new Cave { weapons = new[] { Armory.Racks["wall"][0], club, Third } };
            cave.awake.Add(cave.target = cave.ogre);
            cave.ogre.Hurt += cave.Roar;
            cave.ogre.Hurt += _ => cave.gold++;
            cave.reward = () => cave.gold += 10;
            return cave;
        }

        public override IEnumerable<string> Actions(Cave cave, int player) => player == 0 ? new[] { "rest", "strike" } : new string[0];

        public override Cave Apply(Cave cave, int player, string action, Rng rng)
        {
            if (action == "strike") cave.target.Health--;
            cave.reward();
            cave.Move();
            return cave;
        }

        public override double[]? Outcome(Cave cave)
        {
            if (cave.turn < 2) return null;
            bool armed = cave.weapons.SequenceEqual(new[] { Armory.Racks["wall"][0], club, Third }) && ReferenceEquals(cave.rank, Rank.Chief);
            bool won = armed && cave.awake.Contains(cave.ogre) && (cave.ogre.Health, cave.ogre.hits, cave.roars, cave.gold) == (0, 2, 2, 22);
            return won ? new[] { 1.0, 0 } : new[] { 0, 1.0 };
        }
    }
}

#nullable enable
#pragma warning disable CS0649 // Json fills the fields, which have the protocol's names
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Text.RegularExpressions;
    using Places = System.Collections.Generic.List<int>;

    sealed class Lot
    {
        public string tag = "";
        public int side, way, said, at, held_at, uses, lifted;
        public double take, never, forecast, chances;
    }

    sealed class LotPlan
    {
        public double take, ban;
        public string? only;
        public Dictionary<string, double> focus = new();
        public HashSet<string> picks = new(), lapsing = new(), picking = new(), built = new();
        public List<Lot> drawn = new();
        public int[] sides = { };
        public uint[] dice = { };
    }

    /// <summary>The lots of one game, which weigh its cards. It draws exactly as Kibitz's own Lots does.</summary>
    sealed class Lots<TState, TAction> where TAction : notnull
    {
        const int Played = 0, Picked = 1, Built = 2, Free = 0, Take = 1, Never = 2;
        const double Even = 0.5, MostByLot = 0.65;

        static readonly Regex Word = new(@"\p{L}+");

        /// <summary>One side's card, as it can be had in one way.</summary>
        sealed class Card
        {
            public string Tag = "";
            public int Side, Way;
            public bool Banned, Lapses, Always;
            public Lot? Lot;
        }

        readonly Game<TState, TAction> game;
        readonly LotPlan plan;
        readonly Rng dice;
        readonly Dictionary<(string, int, int), Card> cards = new();

        /// <summary>The card for each tag of an action that has come up.</summary>
        readonly Dictionary<(int Side, string Tag, string Text), Card> known = new();

        /// <summary>The decision in hand.</summary>
        (List<Card[]> Offered, Func<Places, (int Place, double Forecast)> Ask, int At, double Forecast) now;

        public Lots(Game<TState, TAction> game, LotPlan plan)
        {
            (this.game, this.plan, dice) = (game, plan, new() { Words = plan.dice });
            foreach (var lot in plan.drawn) CardOf(lot.tag, lot.side, lot.way).Lot = lot;
        }

        public List<Lot> Drawn => cards.Values.Select(card => card.Lot).OfType<Lot>().ToList();

        /// <summary>The place of the seat's choice. Given some places, ask returns the one that the player takes, and the score that it expects.</summary>
        public int Choose(TState state, int seat, List<Choice<TAction>> options, int at, Func<Places, (int Place, double Forecast)> ask)
        {
            var all = Enumerable.Range(0, options.Count).ToList();
            var (wanted, forecast) = ask(all);
            var offered = options.ConvertAll(option => CardsOf(state, seat, option));
            if (offered.TrueForAll(own => own.Length == 0)) return wanted;
            now = (offered, ask, at, forecast);
            var counts = offered.SelectMany(own => own).GroupBy(card => card).Where(same => same.Count() < options.Count).ToList();
            var fresh = counts.Select(same => same.Key).Where(card => card.Lot == null).ToList();
            foreach (var card in fresh.Where(card => card.Way == Played)) DrawBan(card);
            var places = OrElse(all.FindAll(place => !offered[place].Any(card => card.Banned)), all);
            var due = places.FindAll(place => offered[place].Any(card => card.Always));
            int chosen = OrElse(due, places).Contains(wanted) ? wanted : Best(OrElse(due, places));
            var picks = fresh.FindAll(card => card.Way == Picked && Weight(card) > 0 && places.Any(place => Has(place, card)));
            if (picks.Count > 0 && due.Count == 0) chosen = DrawPick(picks, places, chosen);
            foreach (var card in offered[chosen].Where(card => card.Banned)) card.Lot!.lifted++;
            foreach (var same in counts)
            {
                if (same.Key.Lot is not { } lot) continue;
                lot.chances += (double)same.Count() / options.Count;
                if (Has(lot.way == Picked ? wanted : chosen, same.Key)) lot.uses++;
                if (Has(chosen, same.Key) && lot.held_at < 0) lot.held_at = at;
            }
            return chosen;
        }

        Card[] CardsOf(TState state, int seat, Choice<TAction> option)
        {
            string[] tags = option.Waits ? Array.Empty<string>() : game.Tags(state, seat, option.Action).Where(tag => tag.IndexOf(':') > 0).Distinct().ToArray();
            string text = tags.Length > 0 ? game.Describe(state, seat, option.Action) : "";
            Array.Sort(tags, StringComparer.Ordinal);
            return Array.ConvertAll(tags, tag => known.GetValueOrDefault((plan.sides[seat], tag, text)) ?? Meet(plan.sides[seat], tag, text));
        }

        Card Meet(int side, string tag, string text)
        {
            string kind = KindOf(tag.ToLowerInvariant(), text.ToLowerInvariant());
            bool isPick = plan.picks.Contains(kind) || plan.picking.Overlaps(kind.Split(' '));
            var card = known[(side, tag, text)] = CardOf(tag, side, isPick ? Picked : plan.built.Contains(tag) ? Built : Played);
            card.Lapses |= plan.lapsing.Contains(kind);
            return card;
        }

        /// <summary>The tag's group, and the words before the card's name, as in "card take".</summary>
        static string KindOf(string tag, string text)
        {
            string[] parts = tag.Split(':', 2), around = text.Split(parts[1] == "" ? ":" : parts[1], 2);
            var words = Word.IsMatch(around[0]) ? Word.Matches(around[0]).Take(4) : Word.Matches(around[^1]).Take(1);
            return string.Join(" ", words.Select(word => word.Value).Prepend(parts[0]));
        }

        Card CardOf(string tag, int side, int way) =>
            cards.GetValueOrDefault((tag, side, way)) ?? (cards[(tag, side, way)] = new() { Tag = tag, Side = side, Way = way });

        void DrawBan(Card card)
        {
            bool isOwn = CardOf(card.Tag, card.Side, Picked).Lot != null;
            double never = isOwn ? 0 : Math.Min((plan.only != null ? Even : plan.ban) * Weight(card), Even);
            card.Banned = dice.Random() < never;
            Note(card, card.Banned ? Never : Free, 0, never, card.Banned ? -1 : now.At);
        }

        /// <summary>Choose between the player's own action, and those that try each card the other way.</summary>
        int DrawPick(List<Card> picks, Places places, int own)
        {
            var among = Alternatives(picks, places, own);
            var others = among.ConvertAll(each => each[0]);
            double total = picks.Sum(Weight), share = plan.only != null ? Even : Math.Min(plan.take * total / Math.Max(picks.Count, 2), MostByLot);
            double Chance(int place) => share * picks.Where((_, at) => others[at] == place).Sum(Weight) / total + (place == own ? 1 - share : 0);
            var candidates = others.Append(own).Distinct().ToList();
            int chosen = dice.Choices(candidates, candidates.ConvertAll(Chance))[0];
            var unsold = picks.FindAll(card => !Has(own, card) && !card.Lapses);
            var banned = unsold.Count > 0 ? dice.Choice(unsold) : null;
            foreach (var (card, other) in picks.Zip(others, ValueTuple.Create))
            {
                var (isOwn, isUnsold) = (Has(own, card), unsold.Contains(card));
                var (take, never) = isOwn ? (own, other) : (other, own);
                int said = chosen == take ? Take : chosen == never && !(isUnsold && card != banned) ? Never : Free;
                Note(card, said, Chance(take), take == never ? 0 : Chance(never) / (isUnsold ? unsold.Count : 1), -1);
                card.Always = said == Take && card.Lapses;
                card.Banned = said == Never && (plan.only != null || isOwn || card == banned);
            }
            return Best(among.Find(each => each[0] == chosen) ?? new() { chosen });
        }

        /// <summary>For each card, the actions that try it the other way. The player narrows them to one only where two cards could get the same.</summary>
        List<Places> Alternatives(List<Card> picks, Places places, int own)
        {
            var among = picks.ConvertAll(card =>
            {
                var opposite = OrElse(places.FindAll(place => Has(place, card) != Has(own, card)), new() { own });
                return Has(own, card) ? new() { Best(opposite) } : opposite;
            });
            var claims = among.SelectMany(each => each).ToLookup(place => place);
            return among.ConvertAll(each => each.Exists(place => claims[place].Count() > 1) ? new() { Best(each) } : each);
        }

        void Note(Card card, int said, double take, double never, int heldAt) => card.Lot = new()
        {
            tag = card.Tag, side = card.Side, way = card.Way, said = said, take = take, never = never,
            at = now.At, forecast = now.Forecast, held_at = heldAt,
        };

        double Weight(Card card) => plan.only != null ? (card.Tag == plan.only ? 1 : 0) : plan.focus.GetValueOrDefault(card.Tag, 1);

        bool Has(int place, Card card) => Array.IndexOf(now.Offered[place], card) >= 0;

        int Best(Places places) => places.Count > 1 ? now.Ask(places).Place : places[0];

        static Places OrElse(Places places, Places otherwise) => places.Count > 0 ? places : otherwise;
    }
}

#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;

    /// <summary>
    /// A CPU opponent that plays by a personality or a learned bot, and picks the moves that Kibitz would.
    /// It remembers its strategy, so make one for each seat of each game.
    /// </summary>
    public sealed class Opponent<TState, TAction> where TAction : notnull
    {
        /// <summary>How far a bot of skill 0 misjudges an action, in standard deviations of the actions' values.</summary>
        const double MostMisjudgement = 2.5;

        readonly Game<TState, TAction> game;
        readonly Personality personality;
        readonly Rng rng;
        readonly double skill;
        readonly bool hasRedeal, hasFeatures;

        /// <summary>Whether it thinks on a copy of the state.</summary>
        readonly bool copies;

        readonly LearnedBot<TState, TAction>? learned;
        readonly MctsBot<TState, TAction> mcts = new();
        readonly Looker<TState, TAction> looker = new();
        int turns;
        bool newTurn = true;

        /// <summary>That of the decision under way.</summary>
        volatile Budget? underWay;

        /// <param name="game">The rules.</param>
        /// <param name="json">The text of a file that `kibitz ship` wrote.</param>
        /// <param name="level">Levels count from 1. The default is full strength.</param>
        /// <param name="rng">Its own dice. By default they differ every time.</param>
        /// <exception cref="FormatException">The text is not a personality or a learned bot that this SDK can use.</exception>
        public Opponent(Game<TState, TAction> game, string json, int? level = null, Rng? rng = null)
        {
            var bot = BotFile.IsBotFile(json) ? new BotFile(json, game.GetType().Name) : null;
            (this.game, personality) = (game, new Personality(bot == null ? json : Json.Write(new { levels = bot.Levels })));
            (hasRedeal, hasFeatures) = (game.Defines(nameof(game.Redeal)), game.Defines(nameof(game.Features)));
            bool seesState = bot is not { SeesShow: true };
            copies = bot == null || bot.Previews || (hasRedeal && (seesState || game.Copyable));
            if (copies && !game.Copyable) throw new ArgumentException("An opponent must copy states to look ahead or to redeal. Add Copy(state).");
            if (seesState && Secrets<TState, TAction>.Sign(game) is { } sign)
                throw new ArgumentException($"An opponent could see this game's secrets: {sign}. Add Redeal(), or set Hidden to false if nothing is secret.");
            if (level < 1 || level > Levels)
                throw new ArgumentException($"There is no level {level}: this file has {Levels}. `kibitz calibrate` makes them.");
            skill = level is int number ? personality.Levels[number - 1] : personality.Options["skill"];
            this.rng = rng ?? new Rng(BitConverter.ToInt64(Guid.NewGuid().ToByteArray(), 0));
            learned = bot == null ? null : new(game, bot);
        }

        /// <summary>The strategy that it follows, if it has any.</summary>
        public string? Strategy { get; private set; }

        /// <summary>How many levels of difficulty its file has.</summary>
        public int Levels => personality.Levels.Length;

        /// <summary>How many moves mcts has chosen at random, since its simulations told it nothing.</summary>
        public int BlindMoves => mcts.BlindMoves;

        /// <summary>The seat's choice, found in one go. This blocks.</summary>
        public Choice<TAction> Choose(TState state, int seat) => Begin(state, seat, double.PositiveInfinity)().GetAwaiter().GetResult();

        /// <summary>The same choice, found on another thread from a copy of the state. The rules run there too.</summary>
        public Task<Choice<TAction>> Think(TState state, int seat) => Task.Run(Begin(state, seat, double.PositiveInfinity));

        /// <summary>The same choice, found with a Task.Yield after each slice of seconds. It suits a platform without threads.</summary>
        public Task<Choice<TAction>> ThinkInSlices(TState state, int seat, double slice = 0.005) => Begin(state, seat, slice)();

        /// <summary>Have it answer at once, with the best that it has found.</summary>
        public void Hurry() => underWay?.Hurry();

        /// <summary>Take all that is needed from the caller's state, and return the rest of the work.</summary>
        Func<Task<Choice<TAction>>> Begin(TState state, int seat, double slice)
        {
            if (underWay != null) throw new InvalidOperationException("This opponent is already thinking. Await its last answer first.");
            var choices = game.Outcome(state) == null ? OptionsOf(state, seat) : null;
            if (choices is not { Count: > 0 }) throw new ArgumentException($"Seat {seat} has no actions to choose from.");
            var view = copies ? game.Redeal(game.Copy(state), seat, rng) : state;
            if (personality.Search == "alphabeta" && game.Teams(view).Distinct().Count() > 2)
                throw new ArgumentException("alphabeta plays at most two sides. Use mcts or beam.");
            var budget = underWay = new Budget(skill, slice);
            async Task<Choice<TAction>> Finish()
            {
                try { return await Decide(view, seat, choices, budget); }
                finally { underWay = null; }
            }
            if (copies) return Finish;
            var finished = Finish(); // the caller's own state must not be read later, or on another thread
            return () => finished;
        }

        async ValueTask<Choice<TAction>> Decide(TState view, int seat, List<Choice<TAction>> choices, Budget budget)
        {
            if (personality.HasStrategies && newTurn)
            {
                string? next = personality.Reconsider(Strategy, turns, game.Features(view, seat), game.Progress(view));
                if (next != Strategy) (Strategy, turns) = (next, 0);
            }
            var choice = await Search(view, seat, choices, budget);
            // A response in another's turn is no turn of its own.
            if (personality.HasStrategies && !choices.Last().Waits)
            {
                newTurn = EndsTurn(view, seat, choice.Action);
                if (newTurn) turns++;
            }
            return choice;
        }

        async ValueTask<Choice<TAction>> Search(TState view, int seat, List<Choice<TAction>> choices, Budget budget)
        {
            if (choices.Count == 1) return rng.Choice(choices);
            if (learned != null) return await learned.Decide(view, seat, choices, budget, rng);
            var problem = new Problem<TState, TAction>(new(game, view, personality, Strategy), view, choices, budget)
            {
                Player = seat, Seed = rng.RandRange(1 << 30), Skill = skill, HasRedeal = hasRedeal, HasFeatures = hasFeatures,
            };
            return Misjudged(await (personality.Search == "mcts" ? mcts.Search(problem, rng) : looker.Search(problem, rng)));
        }

        /// <summary>
        /// The choice that seems best through noise. So it errs mostly between near equals, and never
        /// misses a win or walks into a loss that it has seen.
        /// </summary>
        Choice<TAction> Misjudged(List<(Choice<TAction> Choice, double Value)> candidates)
        {
            var open = candidates.FindAll(each => double.IsFinite(each.Value));
            if (skill == 1 || open.Count < 2) return candidates[0].Choice;
            double middle = open.Average(each => each.Value), lack = 1 - skill;
            double blur = MostMisjudgement * lack * lack * Math.Sqrt(open.Average(each => (each.Value - middle) * (each.Value - middle)));
            var seen = candidates.ConvertAll(each => each.Value + blur * 2 * (rng.Random() + rng.Random() + rng.Random() - 1.5));
            return candidates[seen.IndexOf(seen.Max())].Choice;
        }

        /// <summary>Whether another seat must act next. Alone, or choosing together, each action is a turn.</summary>
        bool EndsTurn(TState view, int seat, TAction action)
        {
            if (game.Players == 1 || game.Simultaneous(view)) return true;
            var after = game.Apply(game.Copy(view), seat, action, rng);
            return game.Outcome(after) != null
                || Enumerable.Range(0, game.Players).Any(other => other != seat && !OptionsOf(after, other).LastOrDefault().Waits);
        }

        List<Choice<TAction>> OptionsOf(TState state, int seat) => Choice<TAction>.All(game.Actions(state, seat), game.MayWait(state, seat));
    }
}

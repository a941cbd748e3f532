#nullable enable
namespace Kibitz
{
    using System.Collections.Generic;

    /// <summary>All that one decision is about.</summary>
    sealed class Problem<TState, TAction> where TAction : notnull
    {
        public readonly Judge<TState, TAction> Judge;

        /// <summary>The bot's own copy, with the secrets redealt.</summary>
        public readonly TState State;

        public readonly List<Choice<TAction>> Choices;
        public readonly Budget Budget;
        public int Player, Seed;
        public double Skill;
        public bool HasRedeal, HasFeatures;

        public Problem(Judge<TState, TAction> judge, TState state, List<Choice<TAction>> choices, Budget budget) =>
            (Judge, State, Choices, Budget) = (judge, state, choices, budget);
    }
}

#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>What a seat does: an action, or, only where the game's MayWait allows it, nothing.</summary>
    public readonly struct Choice<TAction> where TAction : notnull
    {
        static readonly bool ComparesByValue = IsValue(typeof(TAction), 0);

        readonly TAction action;
        readonly bool acts;

        internal Choice(TAction action) => (this.action, acts) = (action, true);

        /// <summary>Whether the seat lets this tick go by.</summary>
        public bool Waits => !acts;

        public TAction Action => acts ? action : throw new InvalidOperationException("The seat waits, so it has no action.");

        /// <summary>An object that Equals that of an equal choice.</summary>
        internal object Identity => !acts ? DBNull.Value : ComparesByValue ? action : Json.Text(action);

        /// <summary>A seat's options: its actions, and then to wait if it may.</summary>
        internal static List<Choice<TAction>> All(IEnumerable<TAction> actions, bool mayWait)
        {
            var options = actions.Select(action => new Choice<TAction>(action)).ToList();
            if (mayWait && options.Count > 0) options.Add(default);
            return options;
        }

        static bool IsValue(Type type, int depth) =>
            type.IsPrimitive || type.IsEnum || type == typeof(string) || (depth < 4
                && type.GetMethod(nameof(Equals), new[] { typeof(object) }) is { } equals && equals.DeclaringType != typeof(object)
                && Values.FieldsOf(type).All(field => IsValue(field.FieldType, depth + 1)));
    }
}

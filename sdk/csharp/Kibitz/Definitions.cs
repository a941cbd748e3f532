#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections;
    using System.Collections.Concurrent;
    using System.Collections.Generic;
    using System.Linq;
    using System.Reflection;

    /// <summary>
    /// The objects that belong to the rules and to no one state, such as the kinds of card: all that
    /// the game's own fields hold, and all that static readonly fields hold.
    /// </summary>
    sealed class Definitions
    {
        const BindingFlags Static = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        /// <summary>The game whose definitions these are.</summary>
        public readonly object Game;

        readonly Type state;
        readonly ConcurrentDictionary<Type, HashSet<object>> byType = new();
        readonly Func<Type, HashSet<object>> find;

        public Definitions(object game, Type state) => (Game, this.state, find) = (game, state, Find);

        public bool Contains(object value) =>
            ReferenceEquals(value, Game) || byType.GetOrAdd(value.GetType(), find) is { Count: > 0 } found && found.Contains(value);

        /// <summary>Reading a static field runs its class's static constructor, so only those that matter are read.</summary>
        HashSet<object> Find(Type type)
        {
            var found = new HashSet<object>(Values.ByIdentity);
            if (type.IsValueType || Values.IsBuiltIn(type)) return found;
            var statics = new[] { Game.GetType().Assembly, type.Assembly }.Distinct().SelectMany(TypesOf)
                .Where(owner => !owner.ContainsGenericParameters)
                .SelectMany(owner => owner.GetFields(Static))
                .Where(field => field.IsInitOnly || field.DeclaringType!.IsInstanceOfType(Game));
            foreach (var field in Values.FieldsOf(Game.GetType()).Concat(statics))
                if (Values.MayHold(field.FieldType, type) && !MayHoldState(field.FieldType)) Gather(field.GetValue(Game), found);
            found.RemoveWhere(each => each.GetType() != type);
            return found;
        }

        /// <summary>What can hold a state, such as a singleton that runs the game, holds things that change.</summary>
        bool MayHoldState(Type type) => !Values.IsBuiltIn(state) && Values.MayHold(type, state);

        void Gather(object? value, HashSet<object> found)
        {
            if (value is null or Delegate or MemberInfo or Definitions || Values.IsPlain(value.GetType())) return;
            if ((value.GetType() == state && !Values.IsBuiltIn(state)) || !found.Add(value)) return;
            var inner = value as Array ?? (IEnumerable)Values.FieldsOf(value.GetType()).Select(field => field.GetValue(value));
            foreach (var each in inner) Gather(each, found);
        }

        static IEnumerable<Type> TypesOf(Assembly assembly)
        {
            try { return assembly.GetTypes(); }
            catch (ReflectionTypeLoadException error) { return error.Types.OfType<Type>(); }
        }
    }
}

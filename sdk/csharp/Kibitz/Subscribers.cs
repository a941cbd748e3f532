#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Concurrent;
    using System.Collections.Generic;
    using System.Linq;
    using System.Linq.Expressions;

    /// <summary>
    /// What becomes of a state's delegates in a copy. Those that are rules, such as a hero's answer to a
    /// blow, act on the copy. Those that only listen, such as the screen's, must not hear imagined moves.
    /// </summary>
    sealed class Subscribers
    {
        static readonly ConcurrentDictionary<Type, Delegate?> Silent = new();

        readonly HashSet<object> parts;
        readonly HashSet<Type> partTypes;
        readonly Definitions definitions;

        public Subscribers(IEnumerable<object> parts, Definitions definitions)
        {
            this.parts = new HashSet<object>(parts, Values.ByIdentity);
            partTypes = new HashSet<Type>(this.parts.Select(part => part.GetType()));
            this.definitions = definitions;
        }

        /// <summary>The delegate for the copy. It is not null, since the rules may call it without a test.</summary>
        public Delegate? Rewire(Delegate function, bool isEvent, Func<object, object?> copy)
        {
            Delegate? kept = null;
            foreach (var each in function.GetInvocationList())
            {
                var held = HeldBy(each.Target, new HashSet<object>(Values.ByIdentity)).ToList();
                bool ofRules = IsOfRules(each), staysInside = held.All(item => parts.Contains(item) || definitions.Contains(item));
                bool reachesState = held.Any(parts.Contains) || each.Method.GetParameters().Any(taken => MayBePart(taken.ParameterType));
                bool answers = each.Method.ReturnType != typeof(void);
                if (!(isEvent ? ofRules && (reachesState || answers) : ofRules || answers || (reachesState && staysInside))) continue;
                var target = each.Target != null && (ofRules || staysInside) ? copy(each.Target) : each.Target;
                kept = Delegate.Combine(kept, target == each.Target ? each : Delegate.CreateDelegate(each.GetType(), target, each.Method));
            }
            return kept ?? Silent.GetOrAdd(function.GetType(), DoingNothing);
        }

        /// <summary>Whether its code was written in the game's class, or in that of a part or a definition.</summary>
        bool IsOfRules(Delegate function)
        {
            if (function.Target is { } target && !Values.IsClosure(target.GetType())) return parts.Contains(target) || definitions.Contains(target);
            var owner = function.Method.DeclaringType;
            while (owner != null && Values.IsClosure(owner)) owner = owner.DeclaringType;
            return owner != null && !Values.IsBuiltIn(owner) && (owner.IsInstanceOfType(definitions.Game) || MayBePart(owner));
        }

        bool MayBePart(Type type) => partTypes.Any(type.IsAssignableFrom);

        /// <summary>The object whose method it is, or the objects that a lambda has captured.</summary>
        static IEnumerable<object> HeldBy(object? target, HashSet<object> seen) =>
            target is null or string or ValueType || !seen.Add(target) ? Array.Empty<object>()
            : target is Delegate inner ? HeldBy(inner.Target, seen)
            : Values.IsClosure(target.GetType()) ? Values.FieldsOf(target.GetType()).SelectMany(field => HeldBy(field.GetValue(target), seen))
            : new[] { target };

        static Delegate? DoingNothing(Type type)
        {
            var call = type.GetMethod("Invoke")!;
            var parameters = call.GetParameters().Select(each => Expression.Parameter(each.ParameterType));
            try { return Expression.Lambda(type, Expression.Default(call.ReturnType), parameters).Compile(); }
            catch (SystemException) { return null; }  // a build that was compiled ahead of time may be unable to make one
        }
    }
}

#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections;
    using System.Collections.Concurrent;
    using System.Collections.Generic;
    using System.Linq;
    using System.Reflection;

    /// <summary>Makes one copy of a state, field by field, so that no constructor or setter runs.</summary>
    sealed class Copier
    {
        static readonly ConcurrentDictionary<Type, (FieldInfo[] Deep, bool ReadOnly)> Shapes = new();

        static readonly Func<object, object> Clone = (Func<object, object>)Delegate.CreateDelegate(
            typeof(Func<object, object>), typeof(object).GetMethod("MemberwiseClone", Values.Own)!);

        readonly Dictionary<object, object> copies = new(Values.ByIdentity);
        readonly List<object> hashed = new();
        readonly Definitions definitions;
        readonly Subscribers? subscribers;
        bool metDelegate;

        Copier(Definitions definitions, Subscribers? subscribers) => (this.definitions, this.subscribers) = (definitions, subscribers);

        /// <summary>
        /// A copy in which parts refer to each other as the original's do. Definitions, and objects that cannot
        /// change, stay the same objects. Subscribers from outside the state are left out.
        /// </summary>
        public static T DeepCopy<T>(T state, Definitions definitions)
        {
            var copier = new Copier(definitions, null);
            var copy = copier.Copy(state);
            if (copier.metDelegate)
            {
                // Whether a delegate leads out of the state is known only once all the parts are.
                var parts = copier.copies.Where(pair => pair.Key != pair.Value).Select(pair => pair.Key);
                copier = new Copier(definitions, new Subscribers(parts, definitions));
                copy = copier.Copy(state);
            }
            copier.hashed.ForEach(Rehash);
            return (T)copy!;
        }

        /// <param name="value">Any part of the state.</param>
        /// <param name="inline">Whether it is a struct that lies in its holder, and was boxed only to be read.</param>
        object? Copy(object? value, bool inline = false)
        {
            if (value is null or MemberInfo or IEqualityComparer || Values.IsPlain(value.GetType())) return value;
            if (value is Delegate function) return Rewire(function, isEvent: false);
            if (copies.TryGetValue(value, out var copy)) return copy;
            if (definitions.Contains(value)) return value;
            copy = copies[value] = Clone(value);
            if (copy is Array array) return CopyCells(array);
            var (deep, readOnly) = Shapes.GetOrAdd(value.GetType(), type => ShapeOf(type));
            bool same = readOnly || inline;
            foreach (var field in deep)
            {
                var old = field.GetValue(value);
                var part = old is Delegate handlers ? Rewire(handlers, Values.IsEvent(field)) : Copy(old, field.FieldType.IsValueType);
                if (part == old) continue;
                field.SetValue(copy, part);
                same = false;
            }
            if (same) return copies[value] = value;
            if (copy is IEnumerable) hashed.Add(copy);
            return copy;
        }

        static (FieldInfo[], bool) ShapeOf(Type type) =>
            (Values.FieldsOf(type).Where(field => !Values.IsPlain(field.FieldType)).ToArray(), Values.FieldsOf(type).All(field => field.IsInitOnly));

        Array CopyCells(Array array)
        {
            var kind = array.GetType().GetElementType()!;
            if (Values.IsPlain(kind)) return array;
            var place = new int[array.Rank];
            for (int cell = 0; cell < array.Length; cell++)
            {
                for (int axis = 0, rest = cell; axis < place.Length; rest /= array.GetLength(axis++))
                    place[axis] = rest % array.GetLength(axis);
                array.SetValue(Copy(array.GetValue(place), kind.IsValueType), place);
            }
            return array;
        }

        Delegate? Rewire(Delegate function, bool isEvent)
        {
            metDelegate = true;
            return subscribers == null ? function : subscribers.Rewire(function, isEvent, target => Copy(target));
        }

        /// <summary>A copied key may have a new hash code, so its dictionary or set is filled again.</summary>
        static void Rehash(object copy)
        {
            var type = copy.GetType();
            while (!Values.IsBuiltIn(type)) type = type.BaseType!;
            if (!type.IsGenericType || Values.IsPlain(type.GenericTypeArguments[0])) return;
            if (copy is IDictionary { IsReadOnly: false } dictionary)
            {
                var entries = dictionary.Keys.Cast<object>().Zip(dictionary.Values.Cast<object?>(), ValueTuple.Create).ToList();
                dictionary.Clear();
                foreach (var (key, item) in entries) dictionary.Add(key, item);
            }
            else if (type.GetGenericTypeDefinition() == typeof(HashSet<>))
            {
                var items = ((IEnumerable)copy).Cast<object>().ToList();
                type.GetMethod("Clear")!.Invoke(copy, null);
                foreach (var item in items) type.GetMethod("Add")!.Invoke(copy, new[] { item });
            }
        }
    }
}

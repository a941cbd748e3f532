#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections;
    using System.Collections.Concurrent;
    using System.Collections.Generic;
    using System.Linq;
    using System.Reflection;
    using System.Runtime.CompilerServices;

    /// <summary>Looks inside states, for games that do not say how to copy them.</summary>
    static class Values
    {
        const BindingFlags Own = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        static readonly ConcurrentDictionary<Type, FieldInfo[]> Fields = new(), ChangeableFields = new();

        static readonly Func<object, object> Clone = (Func<object, object>)Delegate.CreateDelegate(
            typeof(Func<object, object>), typeof(object).GetMethod("MemberwiseClone", Own)!);

        /// <summary>A copy that shares nothing changeable. It keeps parts that refer to each other.</summary>
        public static T DeepCopy<T>(T value) => (T)Copy(value, new Dictionary<object, object>(new ByIdentity()))!;

        /// <summary>Every field of a type's instances, its base classes' first.</summary>
        public static FieldInfo[] FieldsOf(Type type) => Fields.GetOrAdd(type, each =>
            (each.BaseType == null ? each.GetFields(Own) : FieldsOf(each.BaseType).Concat(each.GetFields(Own))).ToArray());

        /// <summary>A field's name, or that of the property which it stands behind.</summary>
        public static string NameOf(FieldInfo field) => field.Name[0] == '<' ? field.Name.Split('<', '>')[1] : field.Name;

        static bool IsFixed(Type type) => type.IsPrimitive || type.IsEnum || type.IsPointer || type == typeof(string);

        static object? Copy(object? value, Dictionary<object, object> copies)
        {
            if (value is null or Delegate or MemberInfo or IEqualityComparer || IsFixed(value.GetType())) return value;
            if (copies.TryGetValue(value, out var copy)) return copy;
            copy = copies[value] = Clone(value);
            if (copy is Array array) CopyCells(array, copies);
            var changeable = ChangeableFields.GetOrAdd(
                value.GetType(), type => FieldsOf(type).Where(field => !IsFixed(field.FieldType)).ToArray());
            foreach (var field in changeable) field.SetValue(copy, Copy(field.GetValue(value), copies));
            Rehash(copy);
            return copy;
        }

        static void CopyCells(Array array, Dictionary<object, object> copies)
        {
            if (IsFixed(array.GetType().GetElementType()!)) return;
            var place = new int[array.Rank];
            for (int cell = 0; cell < array.Length; cell++)
            {
                for (int axis = 0, rest = cell; axis < place.Length; rest /= array.GetLength(axis++))
                    place[axis] = rest % array.GetLength(axis);
                array.SetValue(Copy(array.GetValue(place), copies), place);
            }
        }

        /// <summary>A copied key may have a new hash code, so its dictionary or set is filled again.</summary>
        static void Rehash(object copy)
        {
            var type = copy.GetType();
            if (!type.IsGenericType || IsFixed(type.GenericTypeArguments[0])) return;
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

        sealed class ByIdentity : IEqualityComparer<object>
        {
            public new bool Equals(object? one, object? other) => ReferenceEquals(one, other);

            public int GetHashCode(object value) => RuntimeHelpers.GetHashCode(value);
        }
    }
}

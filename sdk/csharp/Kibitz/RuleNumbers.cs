#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Linq;
    using System.Reflection;

    /// <summary>A game's rule numbers, by the dotted names that --set takes.</summary>
    static class RuleNumbers
    {
        const int Deepest = 4;

        /// <summary>Every rule number: the public fields, and what their objects, lists and dictionaries hold.</summary>
        public static Dictionary<string, object> Of(object game) =>
            Places(game, "", 1, () => { }).ToDictionary(place => place.Name, place => place.Value);

        public static void Change(object game, IReadOnlyDictionary<string, object?> numbers)
        {
            var places = Places(game, "", 1, () => { }).ToDictionary(place => place.Name);
            foreach (var (name, given) in numbers)
            {
                if (!places.TryGetValue(name, out var place)) throw new ArgumentException($"The game has no rule number '{name}'.");
                var value = Json.As(given is string text ? Typed(text, place.Value) : given, place.Value.GetType());
                if (Json.Write(value) != Json.Write(place.Value)) place.Set(value);
            }
        }

        /// <summary>A pack may hold a value as the text that was typed for it.</summary>
        static object Typed(string text, object old) => old switch
        {
            bool => text.ToLowerInvariant() is "true" or "yes" or "y" or "1",
            IList items => text.Trim('(', ')', '[', ']').Split(new[] { ',', ';' }, StringSplitOptions.RemoveEmptyEntries)
                .Select(item => (object?)Typed(item.Trim(), items[0]!)).ToList(),
            _ => text,
        };

        /// <param name="store">Puts the holder back where it came from, since a struct is a copy.</param>
        static IEnumerable<(string Name, object Value, Action<object?> Set)> Places(object holder, string prefix, int depth, Action store)
        {
            foreach (var (key, value, set) in Members(holder))
            {
                if (value == null) continue;
                void Set(object? changed)
                {
                    set(changed);
                    store();
                }
                if (IsPlain(value) || IsPlainList(value)) yield return (prefix + key, value, Set);
                else if (depth < Deepest)
                    foreach (var place in Places(value, $"{prefix}{key}.", depth + 1, value is ValueType ? () => Set(value) : () => { }))
                        yield return place;
            }
        }

        static IEnumerable<(string Key, object? Value, Action<object?> Set)> Members(object holder)
        {
            if (holder is IDictionary entries)
                foreach (var key in entries.Keys) yield return (Json.Text(key), entries[key], value => entries[key] = value);
            else if (holder is IList items and not Array { Rank: > 1 })
                foreach (int index in Enumerable.Range(0, items.Count)) yield return ($"{index}", items[index], value => items[index] = value);
            else
                foreach (var field in Values.FieldsOf(holder.GetType()).Where(IsPublic))
                    yield return (Values.NameOf(field), field.GetValue(holder), value => field.SetValue(holder, value));
        }

        /// <summary>Whether it is a public field, or stands behind a public property that can be set.</summary>
        static bool IsPublic(FieldInfo field) =>
            field.IsPublic || (field.Name[0] == '<' && field.DeclaringType!.GetProperty(Values.NameOf(field))?.CanWrite == true);

        static bool IsPlain(object? value) => value is string or Enum or decimal || value?.GetType().IsPrimitive == true;

        static bool IsPlainList(object value) =>
            value is IList { Count: > 0 } items and not Array { Rank: > 1 } && items.Cast<object?>().All(IsPlain);
    }
}

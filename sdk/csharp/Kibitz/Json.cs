#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Linq;
    using System.Reflection;
    using System.Runtime.CompilerServices;
    using System.Text;

    /// <summary>JSON, which .NET Standard lacks.</summary>
    public static class Json
    {
        static readonly CultureInfo Plain = CultureInfo.InvariantCulture;

        /// <summary>Null, a bool, long, double or string, a List of those, or a Dictionary of them by name. What only a ulong can hold is one.</summary>
        /// <exception cref="FormatException">The text is not JSON.</exception>
        public static object? Parse(string text) => new JsonReader(text).ReadAll();

        /// <summary>Any value as JSON. An object is written as all of its fields.</summary>
        public static string Write(object? value)
        {
            var text = new StringBuilder();
            Write(value, text, new List<object>());
            return text.ToString();
        }

        /// <summary>Parsed JSON as a number, enum, array, list, dictionary, or class with such fields.</summary>
        public static T As<T>(object? data) => (T)As(data, typeof(T))!;

        /// <summary>Parsed JSON that shares nothing with the data.</summary>
        internal static object? Copy(object? data) => data switch
        {
            List<object?> items => items.ConvertAll(Copy),
            Dictionary<string, object?> entries => entries.ToDictionary(entry => entry.Key, entry => Copy(entry.Value)),
            _ => data,
        };

        /// <summary>A string or an enum's name as it is, and anything else as JSON.</summary>
        internal static string Text(object value) => value is string or Enum or char ? value.ToString()! : Write(value);

        internal static object? As(object? data, Type type)
        {
            type = Nullable.GetUnderlyingType(type) ?? type;
            if (data == null || type.IsInstanceOfType(data)) return data;
            if (type.IsEnum) return Enum.Parse(type, data.ToString()!);
            if (data is List<object?> items) return AsList(items, type);
            if (data is not Dictionary<string, object?> entries) return Convert.ChangeType(data, type, Plain);
            object made = Activator.CreateInstance(type, nonPublic: true)!;
            if (made is IDictionary dictionary)
            {
                var kinds = type.GenericTypeArguments;
                foreach (var entry in entries) dictionary[As(entry.Key, kinds[0])!] = As(entry.Value, kinds[1]);
                return made;
            }
            foreach (var field in Values.FieldsOf(type))
                if (entries.TryGetValue(Values.NameOf(field), out var item)) field.SetValue(made, As(item, field.FieldType));
            return made;
        }

        static object AsList(List<object?> items, Type type)
        {
            if (typeof(ITuple).IsAssignableFrom(type))
                return Activator.CreateInstance(type, items.Zip(type.GenericTypeArguments, As).ToArray())!;
            var kind = type.GetElementType() ?? type.GenericTypeArguments[0];
            var array = Array.CreateInstance(kind, items.Count);
            for (int index = 0; index < items.Count; index++) array.SetValue(As(items[index], kind), index);
            return type.IsInstanceOfType(array) ? array : Activator.CreateInstance(type, new object[] { array })!;
        }

        static void Write(object? value, StringBuilder text, List<object> holders)
        {
            switch (value)
            {
                case null or Definitions: text.Append("null"); return;
                case bool flag: text.Append(flag ? "true" : "false"); return;
                case int number: text.Append(number.ToString(Plain)); return;
                case string or char or Enum or Type: WriteString(value.ToString()!, text); return;
                case double or float or decimal: WriteFraction(value, text); return;
                case Delegate function: WriteString(function.Method.Name, text); return;
                case IFormattable number when value.GetType().IsPrimitive: text.Append(number.ToString(null, Plain)); return;
            }
            for (int depth = 0; depth < holders.Count; depth++)
            {
                if (!ReferenceEquals(holders[depth], value)) continue;
                WriteString($"(holder {depth})", text);
                return;
            }
            holders.Add(value);
            if (value is IDictionary entries)
                WriteObject(entries.Keys.Cast<object>().Select(key => (Text(key), (object?)entries[key])), text, holders);
            else if (value is IEnumerable items)
                WriteArray(items, text, holders);
            else if (value is ITuple tuple)
                WriteArray(Enumerable.Range(0, tuple.Length).Select(index => tuple[index]), text, holders);
            else
                WriteObject(Values.FieldsOf(value.GetType()).Select(field => (Values.NameOf(field), Read(field, value, holders[0]))), text, holders);
            holders.RemoveAt(holders.Count - 1);
        }

        /// <summary>A field's value. Of an event's subscribers, only those inside the whole value are a part of it.</summary>
        internal static object? Read(FieldInfo field, object holder, object whole)
        {
            var value = field.GetValue(holder);
            if (value is not Delegate handlers || !Values.IsEvent(field)) return value;
            var inside = handlers.GetInvocationList().Where(each => each.Target != null && Values.MayHold(whole.GetType(), each.Target.GetType()));
            return inside.Any() ? inside : null;
        }

        static void WriteArray(IEnumerable items, StringBuilder text, List<object> holders)
        {
            int start = text.Append('[').Length;
            foreach (var item in items) Write(item, text.Length > start ? text.Append(',') : text, holders);
            text.Append(']');
        }

        static void WriteObject(IEnumerable<(string, object?)> entries, StringBuilder text, List<object> holders)
        {
            int start = text.Append('{').Length;
            foreach (var (name, item) in entries)
            {
                WriteString(name, text.Length > start ? text.Append(',') : text);
                Write(item, text.Append(':'), holders);
            }
            text.Append('}');
        }

        /// <summary>A whole one keeps its point, which tells Kibitz that the rule number takes fractions.</summary>
        static void WriteFraction(object value, StringBuilder text)
        {
            string digits = ((IFormattable)value).ToString(value is decimal ? null : "R", Plain);
            if (!char.IsDigit(digits[digits.Length - 1])) WriteString(digits, text);
            else text.Append(digits).Append(digits.IndexOf('.') < 0 && digits.IndexOf('E') < 0 ? ".0" : "");
        }

        static void WriteString(string value, StringBuilder text)
        {
            text.Append('"');
            foreach (char letter in value)
            {
                if (letter == '"' || letter == '\\') text.Append('\\').Append(letter);
                else if (letter < ' ') text.Append("\\u").Append(((int)letter).ToString("x4", Plain));
                else text.Append(letter);
            }
            text.Append('"');
        }
    }
}

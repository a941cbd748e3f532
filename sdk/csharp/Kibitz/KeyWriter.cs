#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Linq;
    using System.Text;

    /// <summary>
    /// Writes one state's default key. Unlike JSON, it tells apart all that can play differently:
    /// classes, and one part held twice from two that are equal.
    /// </summary>
    sealed class KeyWriter
    {
        readonly StringBuilder text = new();
        readonly Dictionary<object, int> parts = new(Values.ByIdentity);
        readonly object whole;

        KeyWriter(object whole) => this.whole = whole;

        public static string KeyOf(object? state)
        {
            var writer = new KeyWriter(state!);
            writer.Add(state);
            return writer.text.ToString();
        }

        void Add(object? value)
        {
            if (value is int number) text.Append(number);
            else if (value is Enum) text.Append(value.GetType().Name).Append('.').Append(value);
            else if (value is null or decimal or Type or Array { Length: 0 } || Values.IsPlain(value.GetType())) text.Append(Json.Write(value));
            else if (value is Definitions) text.Append('-');
            else if (value is Delegate function) AddAll(function.GetInvocationList().SelectMany(each => new[] { each.Method.Name, Captured(each) }));
            else if (parts.TryGetValue(value, out int first)) text.Append('#').Append(first);
            else AddPart(value);
            text.Append(',');
        }

        void AddPart(object part)
        {
            var type = part.GetType();
            if (!type.IsValueType) parts[part] = parts.Count;
            // The fields of .NET's collections count changes and spare room, so their items stand for them.
            var builtIn = type;
            while (!Values.IsBuiltIn(builtIn)) builtIn = builtIn.BaseType!;
            bool listed = typeof(IEnumerable).IsAssignableFrom(builtIn);
            if (listed) AddAll((IEnumerable)part);
            if (listed && builtIn == type) return;
            text.Append(Values.IsBuiltIn(type) ? "" : type.FullName);
            var fields = Values.FieldsOf(type).Skip(listed ? Values.FieldsOf(builtIn).Length : 0);
            AddAll(fields.Select(field => Json.Read(field, part, whole)));
        }

        void AddAll(IEnumerable values)
        {
            text.Append('[');
            foreach (var value in values) Add(value);
            text.Append(']');
        }

        /// <summary>What tells two delegates of one method apart: a lambda's variables, or the part whose method it is.</summary>
        object? Captured(Delegate function) =>
            function.Target is { } target && (Values.IsClosure(target.GetType()) || Values.MayHold(whole.GetType(), target.GetType())) ? target : null;
    }
}

#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Text;

    /// <summary>Reads one JSON text.</summary>
    sealed class JsonReader
    {
        const int MostDepth = 200;
        const string Escapes = "\"\\/bfnrt", Escaped = "\"\\/\b\f\n\r\t";

        readonly string text;
        int at;

        public JsonReader(string text) => this.text = text.TrimStart('\uFEFF');

        public object? ReadAll()
        {
            var value = Read(0);
            SkipSpace();
            return at == text.Length ? value : throw Expected("the end");
        }

        object? Read(int depth)
        {
            if (depth > MostDepth) throw Expected("less nesting");
            if (Take("\"")) return ReadString();
            if (Take("[")) return ReadList(depth + 1);
            if (Take("{")) return ReadObject(depth + 1);
            if (Take("null")) return null;
            if (Take("true")) return true;
            return Take("false") ? false : ReadNumber();
        }

        List<object?> ReadList(int depth)
        {
            var items = new List<object?>();
            if (Take("]")) return items;
            do items.Add(Read(depth)); while (Take(","));
            return Take("]") ? items : throw Expected("a comma or ]");
        }

        Dictionary<string, object?> ReadObject(int depth)
        {
            var entries = new Dictionary<string, object?>();
            if (Take("}")) return entries;
            do
            {
                string name = Take("\"") ? ReadString() : throw Expected("a name in quotes");
                entries[name] = Take(":") ? Read(depth) : throw Expected("a colon");
            } while (Take(","));
            return Take("}") ? entries : throw Expected("a comma or }");
        }

        string ReadString()
        {
            var letters = new StringBuilder();
            for (char letter = Next(); letter != '"'; letter = Next())
            {
                if (letter != '\\') letters.Append(letter);
                else if ((letter = Next()) == 'u') letters.Append((char)Convert.ToInt32($"{Next()}{Next()}{Next()}{Next()}", 16));
                else letters.Append(Escapes.IndexOf(letter) >= 0 ? Escaped[Escapes.IndexOf(letter)] : throw Expected("an escape"));
            }
            return letters.ToString();
        }

        object ReadNumber()
        {
            int start = at;
            while (at < text.Length && "+-.0123456789eE".IndexOf(text[at]) >= 0) at++;
            string digits = text.Substring(start, at - start);
            if (long.TryParse(digits, NumberStyles.Integer, CultureInfo.InvariantCulture, out long whole)) return whole;
            if (ulong.TryParse(digits, NumberStyles.Integer, CultureInfo.InvariantCulture, out ulong bits)) return bits;
            if (double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out double number)) return number;
            throw Expected("a value");
        }

        char Next() => at < text.Length ? text[at++] : throw Expected("a closing quote");

        bool Take(string word)
        {
            SkipSpace();
            if (string.CompareOrdinal(text, at, word, 0, word.Length) != 0) return false;
            at += word.Length;
            return true;
        }

        void SkipSpace()
        {
            while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
        }

        FormatException Expected(string what) => new($"This is not valid JSON: expected {what} at character {at + 1}.");
    }
}

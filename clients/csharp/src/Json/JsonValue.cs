namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Linq;

    /// <summary>A value that <see cref="JsonParser"/> has read. An accessor of another type throws.</summary>
    internal sealed class JsonValue
    {
        public JsonValue(object? content) => Content = content;

        /// <summary>Null, a bool, a string, a Numeral, a List or a Dictionary.</summary>
        public object? Content { get; }

        public string Text => Content as string ?? throw Want("a string");

        public string Number => (Content as Numeral ?? throw Want("a number")).Digits;

        public List<JsonValue> Elements => Content as List<JsonValue> ?? throw Want("an array");

        public Dictionary<string, JsonValue> Members => Content as Dictionary<string, JsonValue> ?? throw Want("an object");

        public JsonValue this[string key] => Find(key) ?? throw Want($"the key \"{key}\"");

        public JsonValue? Find(string key) => Members.GetValueOrDefault(key);

        /// <summary>Throws if an object has any key but these.</summary>
        public void AllowOnly(params string[] keys)
        {
            if (Members.Keys.FirstOrDefault(key => !keys.Contains(key)) is string unknown)
            {
                string shown = string.Concat(unknown.Take(40).Select(unit => char.IsLetterOrDigit(unit) ? unit : '?'));
                throw new DuskException(ErrorCode.Syntax, $"the key \"{shown}\" is unknown");
            }
        }

        /// <summary>Returns a number that is whole. It may be written 1.0 or 1e3, up to 2^53.</summary>
        public long AsInteger(long min = long.MinValue, long max = long.MaxValue)
        {
            if (!long.TryParse(Number, NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out long value))
            {
                double real = Bits.ToDouble(FloatFormat.Double.FromNumber(Number));
                value = real == Math.Floor(real) && Math.Abs(real) <= 1L << 53
                    ? (long)real
                    : throw new DuskException(ErrorCode.OutOfRange, "want a whole number that its type holds");
            }
            return Ranges.Check(value, min, max);
        }

        public sbyte AsSByte() => (sbyte)AsInteger(sbyte.MinValue, sbyte.MaxValue);

        public short AsShort() => (short)AsInteger(short.MinValue, short.MaxValue);

        public int AsInt() => (int)AsInteger(int.MinValue, int.MaxValue);

        /// <summary>Returns a number, or decimal digits in a string.</summary>
        public long AsLong()
        {
            if (Content is not string digits)
            {
                return AsInteger();
            }
            return long.TryParse(digits, NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out long value)
                ? value
                : throw Want("a long, as decimal digits");
        }

        private static DuskException Want(string wanted) => new(ErrorCode.Syntax, $"want {wanted}");

        /// <summary>A number as it was written.</summary>
        public sealed class Numeral
        {
            public Numeral(string digits) => Digits = digits;

            public string Digits { get; }
        }
    }
}

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;

namespace DuskMsg.Tests
{
    /// <summary>Reads the conformance suite, in docs/vectors.</summary>
    internal static class Suite
    {
        public static List<JsonValue> Lines(string file)
        {
            var lines = File.ReadLines(Path.Combine("../../docs/vectors", file)).Select(line => JsonParser.Parse(line, 1000)).ToList();
            Check.True(lines.Count > 0, $"{file} is empty");
            return lines;
        }

        public static byte[] Bytes(this JsonValue line) => Hex.Decode(line["hex"].Text);

        public static double AsDouble(this JsonValue number) => Bits.ToDouble(FloatFormat.Double.FromNumber(number.Number));

        public static bool Has(this JsonValue line, string flag) => line.Find(flag)?.Content is true;

        /// <summary>Requires a decoded value to be the one that the suite spells, with floats within a tolerance.</summary>
        public static void Same(JsonValue expected, object? actual, string path = "", double tolerance = 0)
        {
            switch (expected.Content)
            {
                case null or bool:
                    Check.Equal(expected.Content, actual, path);
                    break;
                case string text:
                    Check.Equal(text, Spell(actual), path);
                    break;
                case JsonValue.Numeral:
                    double number = Convert.ToDouble(actual, CultureInfo.InvariantCulture);
                    Check.True(Math.Abs(expected.AsDouble() - number) <= tolerance, $"{path}: want {expected.Number}, got {number}");
                    break;
                case List<JsonValue> elements:
                    var list = (IList)actual!;
                    Check.Equal(elements.Count, list.Count, path);
                    for (int i = 0; i < list.Count; i++)
                    {
                        Same(elements[i], list[i], $"{path}[{i}]", tolerance);
                    }
                    break;
                default:
                    Dictionary<string, object?> parts = PartsOf(actual!);
                    Check.Equal(expected.Members.Count, parts.Count, path);
                    foreach ((string key, JsonValue member) in expected.Members)
                    {
                        string name = actual is IDictionary ? key : Plain(key);
                        Check.True(parts.ContainsKey(name), $"{path} has no {key}");
                        Same(member, parts[name], $"{path}.{key}", tolerance);
                    }
                    break;
            }
        }

        private static string? Spell(object? value) => value switch
        {
            Enum named => named.ToString("D"),
            Duration duration => Spell(duration.Nanoseconds),
            Timestamp time => Spell(time.Nanoseconds),
            ByteString bytes => Hex.Encode(bytes.Span),
            StoredMessage message => Hex.Encode(message.Wire.Span),
            _ => Convert.ToString(value, CultureInfo.InvariantCulture),
        };

        private static string Plain(string name) => name.Replace("_", "", StringComparison.Ordinal).ToLowerInvariant();

        /// <summary>Returns the entries of a dictionary, or the members of any other object by their names in lower case.</summary>
        public static Dictionary<string, object?> PartsOf(object value)
        {
            if (value is IDictionary map)
            {
                return map.Keys.Cast<object>().ToDictionary(key => Spell(key)!, key => (object?)map[key]);
            }
            const BindingFlags Own = BindingFlags.Public | BindingFlags.Instance;
            FieldInfo[] components = value.GetType().GetFields(Own);
            if (components.Length > 0)
            {
                return components.ToDictionary(field => Plain(field.Name), field => (object?)field.GetValue(value));
            }
            return value.GetType().GetProperties(Own)
                .Where(property => property.Name is not ("UnknownFields" or "UnknownBits"))
                .ToDictionary(property => Plain(property.Name), property => (object?)property.GetValue(value));
        }
    }
}

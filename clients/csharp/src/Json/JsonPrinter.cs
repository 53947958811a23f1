namespace DuskMsg
{
    using System;
    using System.Buffers.Binary;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Linq;
    using System.Text;
    using static System.FormattableString;

    /// <summary>Prints the JSON form, through a message's public accessors.</summary>
    internal static class JsonPrinter
    {
        public static string Print(Message message)
        {
            if (message.Wire.IsEmpty)
            {
                throw new DuskException(ErrorCode.Missing, "there is no message");
            }
            var parts = new List<string>();
            AddMessage(parts, message.Wire);
            return string.Concat(parts);
        }

        /// <summary>Prints the message at the start of valid bytes, and returns its size.</summary>
        /// <remarks>It walks lists itself: Message.Fields would pass over the innermost bytes once for each level.</remarks>
        private static int AddMessage(List<string> parts, ReadOnlySpan<byte> bytes)
        {
            Layout layout = Layout.Of(bytes[0]);
            int head = parts.Count;
            parts.Add(""); // a list's id is known only at its end
            int size;
            if (layout.Shape == Shape.Fields)
            {
                size = layout.Head;
                int count = BinaryPrimitives.ReadUInt16BigEndian(bytes[Layout.HeaderSize..]);
                parts.Add(",\"value\":[");
                for (int i = 0; i < count; i++)
                {
                    parts.Add(i > 0 ? "," : "");
                    size += AddMessage(parts, bytes[size..]);
                }
                parts.Add("]}");
                size += layout.Tail;
            }
            else
            {
                size = Scanner.SizeOf(bytes, 0);
                parts.Add(layout.Plain == ContainerType.Notify ? "}" : $",\"value\":{Value(new Message(bytes[..size]))}}}");
            }

            var message = new Message(bytes[..size]);
            string code = Layout.IsCustom(message.Type) ? Invariant($",\"code\":{(byte)message.Type}") : "";
            string id = message.Id is long value ? Invariant($",\"id\":\"{value}\"") : "";
            parts[head] = Invariant($"{{\"type\":\"{layout.Word}\"{code},\"name\":{message.Name}{id}");
            return size;
        }

        private static string Value(Message message) => message.Type switch
        {
            ContainerType.Byte or ContainerType.Short or ContainerType.Int => Invariant($"{message.AsInt()}"),
            ContainerType.Long => Invariant($"\"{message.AsLong()}\""),

            // On Mono a float that is passed around may lose the bits of a NaN.
            ContainerType.Float => FloatFormat.Float.ToJson(BinaryPrimitives.ReadUInt32BigEndian(message.Wire[^4..])),
            ContainerType.Double => FloatFormat.Double.ToJson(Bits.Of(message.AsDouble())),
            ContainerType.String => Quote(message.AsString()),
            ContainerType.Strings => ArrayOf(message.AsStrings().Select(Quote)),
            ContainerType.Map => Value(message.AsTileMap()),
            ContainerType.EntityUpdate => Value(message.AsEntityUpdate()),
            ContainerType.Transaction => ArrayOf(message.AsTransaction().Select(Value)),
            _ => $"\"{Hex.Encode(message.AsBytes())}\"",
        };

        private static string Value(TileMap map)
        {
            int area = map.Width * map.Height;
            string layers = ArrayOf(Enumerable.Range(0, map.Layers).Select(layer =>
                ArrayOf(map.Tiles.GetRange(layer * area, area).Select(tile => tile.ToString(CultureInfo.InvariantCulture)))));
            return Invariant($"{{\"x\":{map.X},\"y\":{map.Y},\"width\":{map.Width},\"height\":{map.Height},")
                + Invariant($"\"ground\":{map.Ground},\"layers\":{layers}}}");
        }

        private static string Value(EntityUpdate update) =>
            Invariant($"{{\"name\":{Quote(update.Name)},\"kind\":{update.Kind},\"x\":{update.X},\"y\":{update.Y},")
            + Invariant($"\"image\":{update.Image},\"step\":{update.Step}")
            + (update.Id2 is long id2 ? Invariant($",\"id2\":\"{id2}\"}}") : "}");

        private static string Value(TransactionItem item) =>
            Invariant($"{{\"name\":{Quote(item.Name)},\"count\":{item.Count},\"cost\":{item.Cost},\"units\":{Quote(item.Units)}}}");

        private static string ArrayOf(IEnumerable<string> elements) => $"[{string.Join(',', elements)}]";

        private static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            for (int i = 0; i < text.Length; i++)
            {
                int brief = "\"\\\n\r\t".IndexOf(text[i], StringComparison.Ordinal);
                if (brief >= 0)
                {
                    quoted.Append('\\').Append("\"\\nrt"[brief]);
                }
                else if (MisleadsInATerminal(text[i]) || ModifiedUtf8.IsLoneSurrogate(text, i))
                {
                    quoted.Append(Invariant($"\\u{(int)text[i]:x4}"));
                }
                else
                {
                    quoted.Append(text[i]);
                }
            }
            return quoted.Append('"').ToString();
        }

        /// <summary>Reports whether a unit is a control, a line separator or a bidirectional control.</summary>
        private static bool MisleadsInATerminal(char unit) => char.IsControl(unit)
            || unit is '\u061c' or '\u200e' or '\u200f' or (>= '\u2028' and <= '\u202e') or (>= '\u2066' and <= '\u2069');
    }
}

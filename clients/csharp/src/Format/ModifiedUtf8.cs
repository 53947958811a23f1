namespace DuskMsg
{
    using System;
    using System.Buffers;
    using System.Text;

    /// <summary>Java's encoding of text, which containers use: each UTF-16 unit by itself, and NUL in two bytes.</summary>
    internal static class ModifiedUtf8
    {
        public const int MaxUnitSize = 3;

        /// <summary>Returns where the first invalid sequence starts, or -1.</summary>
        public static int FirstInvalid(ReadOnlySpan<byte> bytes)
        {
            for (int at = AsciiPrefix(bytes); at < bytes.Length;)
            {
                byte lead = bytes[at];
                if (lead is > 0 and < 0x80)
                {
                    at++;
                    continue;
                }
                int size = lead < 0xe0 ? 2 : 3;
                if (lead is < 0xc0 or >= 0xf0 || at + size > bytes.Length)
                {
                    return at;
                }
                bool continues = bytes[at + 1] >> 6 == 2 && bytes[at + size - 1] >> 6 == 2;
                if (!continues || SizeOf(UnitAt(bytes, at)) != size)
                {
                    return at;
                }
                at += size;
            }
            return -1;
        }

        public static string Decode(ReadOnlySpan<byte> bytes)
        {
            if (AsciiPrefix(bytes) == bytes.Length)
            {
                return Encoding.ASCII.GetString(bytes);
            }
            if (FirstInvalid(bytes) >= 0)
            {
                throw new DuskException(ErrorCode.BadString, "not modified UTF-8");
            }
            char[] units = ArrayPool<char>.Shared.Rent(bytes.Length);
            int length = 0;
            for (int at = 0; at < bytes.Length; length++)
            {
                units[length] = UnitAt(bytes, at);
                at += SizeOf(units[length]);
            }
            var text = new string(units, 0, length);
            ArrayPool<char>.Shared.Return(units);
            return text;
        }

        /// <summary>Writes text where there are MaxUnitSize bytes for each unit, and returns its size.</summary>
        public static int Encode(ReadOnlySpan<char> text, Span<byte> bytes)
        {
            int at = 0;
            foreach (char unit in text)
            {
                if (unit is > '\0' and < '\u0080')
                {
                    bytes[at++] = (byte)unit;
                    continue;
                }
                if (unit < 0x800)
                {
                    bytes[at++] = (byte)(0xc0 | (unit >> 6));
                }
                else
                {
                    bytes[at++] = (byte)(0xe0 | (unit >> 12));
                    bytes[at++] = (byte)(0x80 | ((unit >> 6) & 0x3f));
                }
                bytes[at++] = (byte)(0x80 | (unit & 0x3f));
            }
            return at;
        }

        /// <summary>Reports whether the unit at an index is half of a surrogate pair, without the other half.</summary>
        public static bool IsLoneSurrogate(ReadOnlySpan<char> text, int at) => char.IsHighSurrogate(text[at])
            ? at + 1 == text.Length || !char.IsLowSurrogate(text[at + 1])
            : char.IsLowSurrogate(text[at]) && (at == 0 || !char.IsHighSurrogate(text[at - 1]));

        /// <summary>Throws if text has a lone surrogate, which a schema's string can't.</summary>
        public static void CheckSurrogates(ReadOnlySpan<char> text)
        {
            for (int at = 0; at < text.Length; at++)
            {
                if (IsLoneSurrogate(text, at))
                {
                    throw new DuskException(ErrorCode.BadString, "it holds a lone surrogate, which UTF-8 can't");
                }
            }
        }

        /// <summary>Counts the leading bytes that are ASCII other than NUL, as most text is.</summary>
        private static int AsciiPrefix(ReadOnlySpan<byte> bytes)
        {
            int at = 0;
            while (at < bytes.Length && (sbyte)bytes[at] > 0)
            {
                at++;
            }
            return at;
        }

        private static int SizeOf(char unit) => unit is > '\0' and < '\u0080' ? 1 : unit < 0x800 ? 2 : 3;

        private static char UnitAt(ReadOnlySpan<byte> bytes, int at) => bytes[at] switch
        {
            < 0x80 => (char)bytes[at],
            < 0xe0 => (char)(((bytes[at] & 0x1f) << 6) | (bytes[at + 1] & 0x3f)),
            _ => (char)(((bytes[at] & 0x0f) << 12) | ((bytes[at + 1] & 0x3f) << 6) | (bytes[at + 2] & 0x3f)),
        };
    }
}

namespace DuskMsg
{
    using System;
    using System.Text;

    /// <summary>Standard UTF-8, which packed payloads use, with no replacement characters.</summary>
    internal static class Utf8
    {
        private static readonly UTF8Encoding Strict = new(encoderShouldEmitUTF8Identifier: false, throwOnInvalidBytes: true);

        /// <summary>Returns the bytes that text takes. It throws for a lone surrogate.</summary>
        public static int SizeOf(ReadOnlySpan<char> text)
        {
            ModifiedUtf8.CheckSurrogates(text);
            return text.IsEmpty ? 0 : Strict.GetByteCount(text);
        }

        public static int Encode(ReadOnlySpan<char> text, Span<byte> bytes) => text.IsEmpty ? 0 : Strict.GetBytes(text, bytes);

        public static string Decode(ReadOnlySpan<byte> bytes)
        {
            try
            {
                return bytes.IsEmpty ? "" : Strict.GetString(bytes);
            }
            catch (DecoderFallbackException)
            {
                throw new DuskException(ErrorCode.BadString, "not UTF-8");
            }
        }
    }
}

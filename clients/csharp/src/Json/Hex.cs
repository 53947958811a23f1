namespace DuskMsg
{
    using System;

    /// <summary>Bytes as pairs of hex digits, which netstandard2.1 has no calls for.</summary>
    public static class Hex
    {
        /// <summary>Returns bytes in lower case.</summary>
        public static string Encode(ReadOnlySpan<byte> bytes) =>
            BitConverter.ToString(bytes.ToArray()).Replace("-", "", StringComparison.Ordinal).ToLowerInvariant();

        /// <summary>Returns the bytes that digits in either case stand for.</summary>
        /// <exception cref="DuskException">The text is anything else.</exception>
        public static byte[] Decode(string hex)
        {
            byte[] bytes = new byte[hex.Length / 2];
            for (int i = 0; i < hex.Length; i += 2)
            {
                if (i + 1 == hex.Length || !Uri.IsHexDigit(hex[i]) || !Uri.IsHexDigit(hex[i + 1]))
                {
                    throw new DuskException(ErrorCode.Syntax, $"want a pair of hex digits, at character {i}");
                }
                bytes[i / 2] = (byte)((Uri.FromHex(hex[i]) << 4) | Uri.FromHex(hex[i + 1]));
            }
            return bytes;
        }
    }
}

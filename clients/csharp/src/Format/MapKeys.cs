namespace DuskMsg
{
    using System;

    /// <summary>For generated code: the order of a map's keys.</summary>
    public static class MapKeys
    {
        internal const byte KeyName = 0;
        internal const byte ValueName = 1;

        /// <summary>Orders by value.</summary>
        public static int Compare(long a, long b) => a.CompareTo(b);

        /// <summary>Orders by value.</summary>
        public static int Compare(ulong a, ulong b) => a.CompareTo(b);

        /// <summary>Orders byte by byte.</summary>
        public static int Compare(ByteString a, ByteString b) => a.Span.SequenceCompareTo(b.Span);

        /// <summary>Orders by code point. The ordinal order differs: it has surrogates before U+E000.</summary>
        public static int Compare(string a, string b)
        {
            for (int i = 0; i < a.Length && i < b.Length; i++)
            {
                if (a[i] != b[i])
                {
                    return Rank(a[i]) - Rank(b[i]);
                }
            }
            return a.Length - b.Length;
        }

        private static int Rank(char unit) => char.IsSurrogate(unit) ? unit + 0x10000 : unit;
    }
}

namespace DuskMsg
{
    using System;

    /// <summary>Holds a value to a schema's range. Each method returns the value, or throws.</summary>
    public static class Ranges
    {
        /// <summary>Checks a signed integer.</summary>
        public static long Check(long value, long min, long max) =>
            value >= min && value <= max ? value : throw OutOfRange(min, max);

        /// <summary>Checks an unsigned integer.</summary>
        public static ulong Check(ulong value, ulong min, ulong max) =>
            value >= min && value <= max ? value : throw OutOfRange(min, max);

        /// <summary>Checks a float, against the floats nearest to the bounds. A NaN is in no range.</summary>
        public static float Check(float value, double low, double high) =>
            value >= (float)low && value <= (float)high ? value : throw OutOfRange(low, high);

        /// <summary>Checks a double. A NaN is in no range.</summary>
        public static double Check(double value, double low, double high) =>
            value >= low && value <= high ? value : throw OutOfRange(low, high);

        internal static int CheckLength(int length, int max) => length <= max ? length : throw TooLong(length, max);

        internal static void CheckExactLength(int length, int wanted)
        {
            if (length != wanted)
            {
                throw new DuskException(ErrorCode.BadCount, $"want {wanted} bytes, found {length}");
            }
        }

        internal static DuskException OutOfRange<T>(T min, T max) =>
            new(ErrorCode.OutOfRange, FormattableString.Invariant($"want {min} to {max}"));

        internal static DuskException TooLong(int length, int max) =>
            new(ErrorCode.OutOfRange, $"a length of {length}; the schema allows {max}");
    }
}

namespace DuskMsg
{
    using System;

    /// <summary>The arithmetic that both ends of a payload share.</summary>
    public static class Bits
    {
        /// <summary>Returns the bits of a float.</summary>
        public static uint Of(float value) => (uint)BitConverter.SingleToInt32Bits(value);

        /// <summary>Returns the bits of a double.</summary>
        public static ulong Of(double value) => (ulong)BitConverter.DoubleToInt64Bits(value);

        /// <summary>Returns the float that has the lowest 32 of these bits.</summary>
        public static float ToFloat(ulong bits) => BitConverter.Int32BitsToSingle((int)bits);

        /// <summary>Returns the double that has these bits.</summary>
        public static double ToDouble(ulong bits) => BitConverter.Int64BitsToDouble((long)bits);

        /// <summary>Returns the fewest bits that hold a number.</summary>
        internal static int Length(ulong value)
        {
            int length = 0;
            for (int half = 32; half > 0; half >>= 1)
            {
                if (value >> half != 0)
                {
                    value >>= half;
                    length += half;
                }
            }
            return length + (int)value;
        }

        /// <summary>Returns the highest number of 0 to 64 bits.</summary>
        internal static ulong Highest(int width) => width == 64 ? ulong.MaxValue : (1UL << width) - 1;

        /// <summary>Returns the place of a number in 0, -1, 1, -2, …</summary>
        internal static ulong Zigzag(long value) => (ulong)((value << 1) ^ (value >> 63));

        internal static long Unzigzag(ulong place) => (long)(place >> 1) ^ -(long)(place & 1);

        /// <summary>Returns the distance of a value from low, in steps, to the nearest.</summary>
        /// <remarks>It counts half steps and rounds those up: adding 0.5 to a float could itself round.</remarks>
        internal static ulong ToSteps(double value, double low, double step) => (ulong)((long)((value - low) / step * 2) + 1) / 2;

        /// <summary>Is the inverse of ToSteps, but never above high.</summary>
        internal static double FromSteps(ulong steps, double low, double high, double step) =>
            Math.Min(low + (double)((long)steps * step), high);

        /// <summary>Returns the steps of a range's highest value. It throws for a range that a double can't count through.</summary>
        internal static ulong TopStep(double low, double high, double step)
        {
            bool countable = Math.Max(Math.Abs(low), Math.Abs(high)) / step <= 1L << 48;
            if (!(step > 0 && double.IsFinite(step) && low <= high && double.IsFinite(high - low) && countable))
            {
                throw new DuskException(ErrorCode.OutOfRange, "a range has finite bounds in order, and a step of at least 2^-48 of them");
            }
            return ToSteps(high, low, step);
        }
    }

    /// <summary>The bits after the last field that a reader knows, which it keeps to send on. The default is none.</summary>
    public readonly struct Tail
    {
        internal Tail(ReadOnlyMemory<byte> bytes, long length)
        {
            Bytes = bytes;
            Length = length;
        }

        /// <summary>The bits, from the most significant of the first byte on.</summary>
        public ReadOnlyMemory<byte> Bytes { get; }

        /// <summary>How many bits they are.</summary>
        public long Length { get; }
    }
}

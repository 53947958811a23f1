namespace DuskMsg
{
    using System;
    using System.Numerics;

    /// <summary>A rotation in 32 bits.</summary>
    /// <remarks>
    /// It is scaled until its largest component, the lead, is 511. Two bits say which one that is, and ten give each of
    /// the others.
    /// </remarks>
    internal static class Rotation
    {
        private const int Lead = 511;

        public static uint Pack(Quaternion q)
        {
            ReadOnlySpan<double> parts = stackalloc double[] { q.X, q.Y, q.Z, q.W };
            double largest = 0;
            foreach (double part in parts)
            {
                if (!double.IsFinite(part))
                {
                    throw new DuskException(ErrorCode.OutOfRange, "a rotation has no NaN or infinity");
                }
                largest = Math.Abs(part) > Math.Abs(largest) ? part : largest;
            }
            if (largest == 0)
            {
                return Pack(Quaternion.Identity);
            }

            Span<int> scaled = stackalloc int[4];
            for (int i = 0; i < 4; i++)
            {
                scaled[i] = (int)Math.Floor((double)(parts[i] / largest * Lead) + 0.5);
            }
            int lead = 0;
            while (Math.Abs(scaled[lead]) != Lead)
            {
                lead++;
            }
            int sign = Math.Sign(scaled[lead]);
            uint bits = (uint)lead;
            for (int i = 0; i < 4; i++)
            {
                if (i != lead)
                {
                    bits = (bits << 10) | (uint)(sign * scaled[i] + Lead);
                }
            }
            return bits;
        }

        public static Quaternion Unpack(uint bits)
        {
            int lead = (int)(bits >> 30);
            Span<int> parts = stackalloc int[4];
            parts[lead] = Lead;
            int squares = Lead * Lead;
            for (int i = 3; i >= 0; i--)
            {
                if (i == lead)
                {
                    continue;
                }
                parts[i] = (int)(bits & 1023) - Lead;
                bits >>= 10;
                squares += parts[i] * parts[i];
                if (parts[i] > Lead)
                {
                    throw new DuskException(ErrorCode.OutOfRange, "a component of the rotation is outside its range");
                }
            }
            if (parts[..lead].IndexOf(Lead) >= 0 || parts[..lead].IndexOf(-Lead) >= 0)
            {
                throw new DuskException(ErrorCode.Syntax, "the rotation doesn't name the first of its largest components");
            }
            double length = Math.Sqrt(squares);
            return new Quaternion(
                (float)(parts[0] / length), (float)(parts[1] / length), (float)(parts[2] / length), (float)(parts[3] / length));
        }
    }
}

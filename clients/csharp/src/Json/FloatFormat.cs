namespace DuskMsg
{
    using System;
    using System.Globalization;
    using System.Numerics;

    /// <summary>Floats or doubles, by their bits, to and from the JSON form's text.</summary>
    /// <remarks>
    /// Mono neither prints the shortest decimal nor always parses to the nearest float, so both are done here in exact
    /// fractions. A finite number's magnitude is a whole mantissa times a power of two.
    /// </remarks>
    internal sealed class FloatFormat
    {
        public static readonly FloatFormat Float = new(32, fractionWidth: 23, lowestPower: -149);
        public static readonly FloatFormat Double = new(64, fractionWidth: 52, lowestPower: -1074);

        private static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

        private readonly int _width;
        private readonly int _fractionWidth;
        private readonly int _lowestPower;

        private FloatFormat(int width, int fractionWidth, int lowestPower)
        {
            _width = width;
            _fractionWidth = fractionWidth;
            _lowestPower = lowestPower;
        }

        private ulong Sign => 1UL << (_width - 1);

        private ulong Infinity => Sign - (1UL << _fractionWidth);

        private ulong UsualNaN => Infinity | (1UL << (_fractionWidth - 1));

        /// <summary>Returns a JSON number, or a string for what is none.</summary>
        public string ToJson(ulong bits)
        {
            ulong magnitude = bits & ~Sign;
            string sign = bits == magnitude ? "" : "-";
            if (magnitude > Infinity)
            {
                return bits == UsualNaN ? "\"NaN\"" : $"\"NaN:{bits.ToString("x", Invariant)}\"";
            }
            if (magnitude == Infinity)
            {
                return $"\"{sign}Infinity\"";
            }
            if (magnitude == 0)
            {
                return bits == 0 ? "0" : "\"-0\"";
            }
            return sign + Shortest(magnitude);
        }

        /// <summary>Returns the bits that one of ToJson's strings stands for.</summary>
        public ulong FromWord(string word) => word switch
        {
            "-0" => Sign,
            "Infinity" => Infinity,
            "-Infinity" => Sign | Infinity,
            "NaN" => UsualNaN,
            _ when word.Length == "NaN:".Length + _width / 4
                && word.StartsWith("NaN:", StringComparison.Ordinal)
                && ulong.TryParse(word.AsSpan(4), NumberStyles.AllowHexSpecifier, Invariant, out ulong bits)
                && (bits & ~Sign) > Infinity => bits,
            _ => throw new DuskException(ErrorCode.Syntax, "want a number, or the word for one"),
        };

        /// <summary>Returns the bits nearest to a valid JSON number.</summary>
        public ulong FromNumber(string number)
        {
            const int MaxDigits = 800; // more than any halfway point between doubles has
            const int MaxPower = 400; // of ten: past it, a number is infinite or zero
            string[] parts = number.TrimStart('-').Split('e', 'E');
            int point = parts[0].IndexOf('.', StringComparison.Ordinal);
            string digits = (point < 0 ? parts[0] : parts[0].Remove(point, 1)).TrimStart('0');

            // The number is 0.digits times ten to this power.
            double power = digits.Length - (point < 0 ? 0 : parts[0].Length - point - 1);
            if (parts.Length > 1)
            {
                power += double.TryParse(parts[1], NumberStyles.Integer, Invariant, out double exponent) ? exponent
                    : parts[1][0] == '-' ? double.MinValue : double.MaxValue;
            }
            digits = digits.TrimEnd('0');
            digits = digits.Length > MaxDigits ? digits[..MaxDigits] + "1" : digits;

            ulong magnitude = digits.Length == 0 ? 0
                : Nearest(BigInteger.Parse(digits, Invariant), (int)Math.Clamp(power, -MaxPower, MaxPower) - digits.Length);
            if (magnitude >= Infinity)
            {
                throw new DuskException(ErrorCode.OutOfRange, "the number is too large for its type");
            }
            return number[0] == '-' ? Sign | magnitude : magnitude;
        }

        /// <summary>Returns the whole part of value × 2^twos × 10^tens, and whether the next is nearer, or as near and even.</summary>
        private static (BigInteger Floor, bool RoundsUp) Scale(BigInteger value, int twos, int tens)
        {
            BigInteger dividend = (value << Math.Max(twos, 0)) * BigInteger.Pow(10, Math.Max(tens, 0));
            BigInteger divisor = BigInteger.Pow(10, Math.Max(-tens, 0)) << Math.Max(-twos, 0);
            BigInteger floor = BigInteger.DivRem(dividend, divisor, out BigInteger rest);
            int side = (2 * rest).CompareTo(divisor);
            return (floor, side > 0 || (side == 0 && !floor.IsEven));
        }

        /// <summary>Spells digits × 10^tens as JavaScript would.</summary>
        private static string Spell(BigInteger value, int tens)
        {
            string all = value.ToString(Invariant);
            string digits = all.TrimEnd('0');
            int point = all.Length + tens;
            if (point is > 21 or < -5)
            {
                return (digits.Length > 1 ? digits.Insert(1, ".") : digits) + (point - 1).ToString("\\e+0;\\e-0", Invariant);
            }
            if (point <= 0)
            {
                return "0." + new string('0', -point) + digits;
            }
            return point < digits.Length ? digits.Insert(point, ".") : digits.PadRight(point, '0');
        }

        /// <summary>Returns the bits nearest to digits × 10^tens, which is above zero. They may be past Infinity.</summary>
        private ulong Nearest(BigInteger digits, int tens)
        {
            // The estimate is never too high. Raise it until the mantissa fits.
            int estimate = (int)Math.Floor(BigInteger.Log(digits, 2) + tens * Math.Log(10, 2) - 0.001) - _fractionWidth;
            for (int power = Math.Max(estimate, _lowestPower); ; power++)
            {
                (BigInteger mantissa, bool roundsUp) = Scale(digits, -power, tens);
                if (mantissa >> (_fractionWidth + 1) == 0)
                {
                    // The mantissa's leading 1 adds to the exponent, as does a carry out of it.
                    return ((ulong)(power - _lowestPower) << _fractionWidth) + (ulong)mantissa + (roundsUp ? 1UL : 0UL);
                }
            }
        }

        /// <summary>Returns the shortest decimal that reads back as these bits. Of two, it is the nearer.</summary>
        private string Shortest(ulong magnitude)
        {
            int above = Math.Max((int)(magnitude >> _fractionWidth) - 1, 0);
            ulong mantissa = magnitude - ((ulong)above << _fractionWidth);
            int power = _lowestPower + above;
            for (int tens = (int)Math.Ceiling(Math.Log10(mantissa) + power * Math.Log10(2)); ; tens--)
            {
                (BigInteger floor, bool roundsUp) = Scale(mantissa, power, -tens);
                foreach (BigInteger digits in roundsUp ? new[] { floor + 1, floor } : new[] { floor, floor + 1 })
                {
                    if (!digits.IsZero && Nearest(digits, tens) == magnitude)
                    {
                        return Spell(digits, tens);
                    }
                }
            }
        }
    }
}

namespace DuskMsg
{
    using System;

    /// <summary>The ways to encode a cell, by their numbers in docs/wire/replication.md.</summary>
    public enum CellForm
    {
        /// <summary>An integer, in the fewest bits that hold its top.</summary>
        Ranged,
        /// <summary>An integer, as a Varint.</summary>
        Signed,
        /// <summary>An integer, as a Uvarint.</summary>
        Unsigned,
        /// <summary>A float or a double, as its steps in a range.</summary>
        Stepped,
        /// <summary>The bits of a float.</summary>
        Float,
        /// <summary>The bits of a double.</summary>
        Double,
        /// <summary>Text.</summary>
        String,
        /// <summary>Bytes, after their length.</summary>
        Bytes,
        /// <summary>Bytes of a fixed length.</summary>
        Fixed,
        /// <summary>A time, in 64 bits.</summary>
        Time,
        /// <summary>A rotation, in 32 bits.</summary>
        Quat,
        /// <summary>Whether an optional part is there.</summary>
        Presence,
        /// <summary>The number of elements in a repeated part.</summary>
        Count,
    }

    /// <summary>What a cell holds: a number's N, text, or bytes that never change.</summary>
    public readonly struct CellValue : IEquatable<CellValue>
    {
        private readonly object? _content; // a string or a byte[]

        /// <summary>Makes the value of a number's cell.</summary>
        public CellValue(ulong n)
        {
            N = n;
            _content = null;
        }

        /// <summary>Makes the value of a string's cell.</summary>
        public CellValue(string text)
        {
            N = 0;
            _content = text;
        }

        /// <summary>Makes the value of a cell of bytes. It takes the array, which nobody may change again.</summary>
        public CellValue(byte[] bytes)
        {
            N = 0;
            _content = bytes;
        }

        /// <summary>From 0 to the cell's top.</summary>
        internal ulong N { get; }

        /// <summary>The text of a string's cell.</summary>
        internal string Text => _content as string ?? "";

        /// <summary>The content of a cell of bytes.</summary>
        internal ByteString Bytes => new(_content as byte[]);

        /// <summary>Compares contents.</summary>
        public static bool operator ==(CellValue left, CellValue right) => left.Equals(right);

        /// <summary>Compares contents.</summary>
        public static bool operator !=(CellValue left, CellValue right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(CellValue other) =>
            N == other.N && (ReferenceEquals(_content, other._content) || (Text == other.Text && Bytes == other.Bytes));

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is CellValue other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(N, Text, Bytes);
    }

    /// <summary>The smallest piece of an entity that can change by itself.</summary>
    public sealed class Cell
    {
        /// <summary>For generated code.</summary>
        public Cell(
            CellForm form,
            CellValue initial,
            ulong top = 0,
            long min = 0,
            bool relative = false,
            bool isULong = false,
            (double Low, double High, double Step) range = default,
            bool isSingle = false,
            int maxLength = 0,
            int governs = 0)
        {
            Form = form;
            Initial = initial;
            Top = top;
            Width = Bits.Length(top);
            Min = min;
            Relative = relative;
            IsULong = isULong;
            (Low, High, Step) = range;
            IsSingle = isSingle;
            MaxLength = maxLength;
            Governs = governs;
        }

        /// <summary>How it is encoded.</summary>
        internal CellForm Form { get; }

        /// <summary>Its default.</summary>
        internal CellValue Initial { get; }

        /// <summary>The highest N.</summary>
        internal ulong Top { get; }

        /// <summary>The fewest bits that hold the top.</summary>
        internal int Width { get; }

        /// <summary>The integer whose N is 0. For a ulong, it has the same bits.</summary>
        internal long Min { get; }

        /// <summary>A change is sent as the difference from the baseline.</summary>
        internal bool Relative { get; }

        /// <summary>Its integer is a ulong.</summary>
        internal bool IsULong { get; }

        /// <summary>The lowest value of a stepped cell.</summary>
        internal double Low { get; }

        /// <summary>The highest value of a stepped cell.</summary>
        internal double High { get; }

        /// <summary>The step of a stepped cell.</summary>
        internal double Step { get; }

        /// <summary>A stepped cell holds a float, and not a double.</summary>
        internal bool IsSingle { get; }

        /// <summary>The max of a string or bytes, or the fixed length.</summary>
        internal int MaxLength { get; }

        /// <summary>How many of the next cells a presence or a count is about.</summary>
        internal int Governs { get; }

        /// <summary>Returns the number that an N stands for, in a cell that holds any kind of number.</summary>
        internal double ToNumber(ulong n) => Form switch
        {
            CellForm.Stepped when IsSingle => (float)Bits.FromSteps(n, Low, High, Step),
            CellForm.Stepped => Bits.FromSteps(n, Low, High, Step),
            CellForm.Float => Bits.ToFloat(n),
            CellForm.Double => Bits.ToDouble(n),
            _ when IsULong => (ulong)Min + n,
            _ => Min + (long)n,
        };

        /// <summary>Returns the N that is nearest to a number. For a NaN in a range, that is 0.</summary>
        internal ulong FromNumber(double value)
        {
            switch (Form)
            {
                case CellForm.Stepped:
                    double rounded = IsSingle ? (float)value : value;
                    return rounded >= Low ? Bits.ToSteps(Math.Min(rounded, High), Low, Step) : 0;
                case CellForm.Float:
                    return Bits.Of((float)value);
                case CellForm.Double:
                    return Bits.Of(value);
                default:
                    double whole = Math.Truncate(value);
                    whole += Math.Abs(value - whole) >= 0.5 ? Math.Sign(value) : 0;
                    if (!(whole > ToNumber(0)))
                    {
                        return 0;
                    }
                    return whole >= ToNumber(Top) ? Top : FromInteger(IsULong ? (long)(ulong)whole : (long)whole);
            }
        }

        /// <summary>Returns the N that is nearest to an integer. A ulong comes as the long with the same bits.</summary>
        internal ulong FromInteger(long value)
        {
            bool isBelow = IsULong ? (ulong)value < (ulong)Min : value < Min;
            return isBelow ? 0 : Math.Min((ulong)(value - Min), Top);
        }
    }
}

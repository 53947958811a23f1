namespace DuskMsg
{
    using System;
    using System.Buffers;
    using System.Collections.Generic;
    using System.Numerics;

    /// <summary>Reads the next value of a payload as a <typeparamref name="T"/>.</summary>
    public delegate T ParseFunc<T>(ref Parser parser);

    /// <summary>Reads what a <see cref="Composer"/> wrote. It borrows the payload, and returns copies.</summary>
    /// <remarks>A method throws <see cref="DuskException"/> if the payload has no such value. Pass a parser by ref.</remarks>
    public ref struct Parser
    {
        private readonly ReadOnlySpan<byte> _payload;
        private readonly long _end;
        private long _position;

        /// <summary>Starts at the first bit of a payload.</summary>
        public Parser(ReadOnlySpan<byte> payload)
            : this(payload, Pool.None)
        {
        }

        internal Parser(ReadOnlySpan<byte> payload, Pool pool)
        {
            int last = payload.IsEmpty ? 0 : payload[^1];
            if (last == 0)
            {
                throw new DuskException(ErrorCode.Syntax, "the payload has no end mark");
            }
            _payload = payload;
            _end = 8L * payload.Length - Bits.Length((ulong)(last & -last));
            _position = 0;
            Pool = pool;
        }

        /// <summary>For generated code: where objects and bytes come from.</summary>
        public Pool Pool { get; }

        /// <summary>The bits that are left.</summary>
        public readonly long Length => _end - _position;

        /// <summary>Whether no bits are left.</summary>
        public readonly bool AtEnd => _position == _end;

        /// <summary>Throws if any bits are left.</summary>
        public readonly void Close()
        {
            if (!AtEnd)
            {
                throw new DuskException(ErrorCode.Trailing, $"{Length} bits after the last value");
            }
        }

        /// <summary>Reads one bit.</summary>
        public bool ReadBool() => Take(1) == 1;

        /// <summary>Reads a number of 0 to 64 bits.</summary>
        public ulong ReadBits(int width) => Take((int)Ranges.Check(width, 0L, 64));

        /// <summary>Reads a number in two's complement, of 1 to 64 bits.</summary>
        public long ReadSignedBits(int width) => (long)Take((int)Ranges.Check(width, 1L, 64)) << (64 - width) >> (64 - width);

        /// <summary>Reads a number below size.</summary>
        public int ReadIndex(int size) => (int)ReadIntIn(0, size - 1L);

        /// <summary>Reads a count of up to max, and that many elements.</summary>
        public List<T> ReadRepeated<T>(ParseFunc<T> readElement, int max)
        {
            int count = (int)ReadIntIn(0, max);
            List<T> all = Pool.TakeList<T>((int)Math.Min(count, Length));
            while (all.Count < count)
            {
                all.Add(readElement(ref this));
            }
            return all;
        }

        /// <summary>Reads an integer from min to max.</summary>
        public long ReadIntIn(long min, long max)
        {
            ulong top = (ulong)(max - min);
            ulong distance = Take(Bits.Length(top));
            return distance <= top && min <= max ? min + (long)distance : throw Ranges.OutOfRange(min, max);
        }

        /// <summary>Reads an unsigned integer from min to max.</summary>
        public ulong ReadUIntIn(ulong min, ulong max)
        {
            ulong distance = Take(Bits.Length(max - min));
            return distance <= max - min && min <= max ? min + distance : throw Ranges.OutOfRange(min, max);
        }

        /// <summary>Reads a number that takes 8 bits for each 7.</summary>
        public ulong ReadUvarint()
        {
            ulong value = 0;
            for (int shift = 0; ; shift += 7)
            {
                ulong digit = Take(8);
                if (shift == 63 && digit > 1)
                {
                    throw new DuskException(ErrorCode.OutOfRange, "the varint has more than 64 bits");
                }
                if (digit == 0 && shift > 0)
                {
                    throw new DuskException(ErrorCode.Syntax, "the varint is not in its shortest form");
                }
                value |= (digit & 0x7f) << shift;
                if (digit < 0x80)
                {
                    return value;
                }
            }
        }

        /// <summary>Is <see cref="ReadUvarint"/> for a number that may be negative.</summary>
        public long ReadVarint() => Bits.Unzigzag(ReadUvarint());

        /// <summary>Reads a number that is usually tiny.</summary>
        public ulong ReadSmall()
        {
            int zeros = 0;
            while (!ReadBool())
            {
                zeros++;
                if (zeros > 64)
                {
                    throw Ranges.OutOfRange(0UL, ulong.MaxValue);
                }
            }
            ulong rest = Take(zeros);
            return zeros < 64 || rest == 0 ? Bits.Highest(zeros) + rest : throw Ranges.OutOfRange(0UL, ulong.MaxValue);
        }

        /// <summary>Is <see cref="ReadSmall"/> for a count from 0 to max.</summary>
        internal int ReadSmallUpTo(int max)
        {
            ulong value = ReadSmall();
            return max >= 0 && value <= (ulong)max ? (int)value : throw Ranges.OutOfRange(0, max);
        }

        /// <summary>Is <see cref="ReadSmall"/> for a number that may be negative.</summary>
        public long ReadSignedSmall() => Bits.Unzigzag(ReadSmall());

        /// <summary>Reads the 32 bits of a float.</summary>
        public float ReadFloat() => Bits.ToFloat(Take(32));

        /// <summary>Reads the 64 bits of a double.</summary>
        public double ReadDouble() => Bits.ToDouble(Take(64));

        /// <summary>Reads a number that is some steps from low.</summary>
        public double ReadDoubleIn(double low, double high, double step) =>
            Bits.FromSteps(ReadUIntIn(0, Bits.TopStep(low, high, step)), low, high, step);

        /// <summary>Is <see cref="ReadDoubleIn"/> for a float.</summary>
        public float ReadFloatIn(double low, double high, double step)
        {
            float value = (float)ReadDoubleIn(low, high, step);
            return float.IsFinite(value) ? value : throw new DuskException(ErrorCode.OutOfRange, "the number doesn't fit in a float");
        }

        /// <summary>Reads a rotation, at unit length.</summary>
        public Quaternion ReadQuaternion() => Rotation.Unpack((uint)Take(32));

        /// <summary>Fills a span with bytes that have no length before them.</summary>
        public void ReadRaw(Span<byte> bytes)
        {
            for (int i = 0; i < bytes.Length; i++)
            {
                bytes[i] = (byte)Take(8);
            }
        }

        /// <summary>Reads this many bytes, which have no length before them.</summary>
        public ByteString ReadFixed(int size)
        {
            Need(8L * size);
            Memory<byte> bytes = Pool.TakeBytes(size);
            ReadRaw(bytes.Span);
            return new ByteString(bytes);
        }

        /// <summary>Reads a length and that many bytes.</summary>
        public ByteString ReadBytes(int maxSize = int.MaxValue) => ReadFixed(ReadSize(maxSize));

        /// <summary>Reads standard UTF-8, of up to this many bytes.</summary>
        public string ReadString(int maxSize = int.MaxValue)
        {
            int size = ReadSize(maxSize);
            byte[] bytes = ArrayPool<byte>.Shared.Rent(size);
            ReadRaw(bytes.AsSpan(0, size));
            string text = Utf8.Decode(bytes.AsSpan(0, size));
            ArrayPool<byte>.Shared.Return(bytes);
            return text;
        }

        /// <summary>Reads all the bits that are left.</summary>
        public Tail ReadTail()
        {
            long length = Length;
            Memory<byte> bytes = Pool.TakeBytes((int)((length + 7) / 8));
            foreach (ref byte each in bytes.Span)
            {
                int width = (int)Math.Min(8, Length);
                each = (byte)(Take(width) << (8 - width));
            }
            return new Tail(bytes, length);
        }

        /// <summary>Reads the length of some bytes, once those are known to be there.</summary>
        internal int ReadSize(int maxSize)
        {
            ulong size = ReadUvarint();
            Need(8 * (long)Math.Min(size, uint.MaxValue));
            return Ranges.CheckLength((int)size, maxSize);
        }

        private readonly void Need(long bits)
        {
            if (bits > Length)
            {
                throw Truncated();
            }
        }

        private readonly DuskException Truncated() =>
            new(ErrorCode.Truncated, $"the payload ends inside the value at bit {_position}");

        private ulong Take(int width)
        {
            Need(width);
            ulong value = 0;
            for (int left = width; left > 0;)
            {
                int unread = 8 - (int)(_position & 7);
                int count = Math.Min(unread, left);
                int bits = (_payload[(int)(_position >> 3)] >> (unread - count)) & ((1 << count) - 1);
                value = (value << count) | (uint)bits;
                left -= count;
                _position += count;
            }
            return value;
        }
    }
}

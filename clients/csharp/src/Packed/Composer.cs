namespace DuskMsg
{
    using System;
    using System.Buffers;
    using System.Collections.Generic;
    using System.Numerics;

    /// <summary>Writes a packed payload: values one after another, with no tags. It reuses its buffer.</summary>
    /// <remarks>A method that refuses a value throws <see cref="DuskException"/>. Clear the composer after that.</remarks>
    public sealed class Composer
    {
        private byte[] _buffer = new byte[64];
        private int _whole; // the bytes of the buffer that are complete
        private ulong _pending; // the lowest _pendingWidth bits follow those
        private int _pendingWidth; // below 8

        /// <summary>The bits so far.</summary>
        public long Length => 8L * _whole + _pendingWidth;

        /// <summary>The bits so far, with the end mark. They are valid until the next call that writes or clears.</summary>
        public ReadOnlySpan<byte> Payload
        {
            get
            {
                _buffer[_whole] = (byte)(((_pending << 1) | 1) << (7 - _pendingWidth));
                return _buffer.AsSpan(0, _whole + 1);
            }
        }

        /// <summary>The entries of learned tables that this payload teaches.</summary>
        internal HashSet<(StringSender Table, int Id)>? Taught { get; set; }

        /// <summary>Starts the next payload.</summary>
        public void Clear()
        {
            _whole = 0;
            _pendingWidth = 0;
            Taught?.Clear();
        }

        /// <summary>Writes one bit.</summary>
        public void WriteBool(bool value) => Put(value ? 1UL : 0UL, 1);

        /// <summary>Writes a number in 0 to 64 bits.</summary>
        public void WriteBits(ulong value, int width) =>
            Put(Ranges.Check(value, 0, Bits.Highest((int)Ranges.Check(width, 0L, 64))), width);

        /// <summary>Writes a number in two's complement, in 1 to 64 bits.</summary>
        public void WriteSignedBits(long value, int width)
        {
            long highest = (long)Bits.Highest((int)Ranges.Check(width, 1L, 64) - 1);
            Put((ulong)Ranges.Check(value, ~highest, highest) & Bits.Highest(width), width);
        }

        /// <summary>Writes a number below size, in the fewest bits that hold any such.</summary>
        public void WriteIndex(int value, int size) => WriteIntIn(value, 0, size - 1L);

        /// <summary>Writes a count of up to max, and the elements.</summary>
        public void WriteRepeated<T>(List<T> all, Action<Composer, T> writeElement, int max)
        {
            WriteIntIn(Ranges.CheckLength(all.Count, max), 0, max);
            foreach (T element in all)
            {
                writeElement(this, element);
            }
        }

        /// <summary>Writes an integer as its distance from min.</summary>
        public void WriteIntIn(long value, long min, long max) =>
            Put((ulong)(Ranges.Check(value, min, max) - min), Bits.Length((ulong)(max - min)));

        /// <summary>Writes an unsigned integer as its distance from min.</summary>
        public void WriteUIntIn(ulong value, ulong min, ulong max) => Put(Ranges.Check(value, min, max) - min, Bits.Length(max - min));

        /// <summary>Writes a number in 8 bits for each 7 that it needs.</summary>
        public void WriteUvarint(ulong value)
        {
            for (; value >= 0x80; value >>= 7)
            {
                Put(0x80 | (value & 0x7f), 8);
            }
            Put(value, 8);
        }

        /// <summary>Is <see cref="WriteUvarint"/> for a number that may be negative.</summary>
        public void WriteVarint(long value) => WriteUvarint(Bits.Zigzag(value));

        /// <summary>Writes a number that is usually tiny: 0 takes one bit, and up to 6 take five.</summary>
        public void WriteSmall(ulong value)
        {
            // It is value + 1, which may have 65 bits, after a zero for each of its bits but the first.
            int zeros = value == ulong.MaxValue ? 64 : Bits.Length(value + 1) - 1;
            Put(0, zeros);
            Put(1, 1);
            Put((value + 1) & Bits.Highest(zeros), zeros);
        }

        /// <summary>Is <see cref="WriteSmall"/> for a number that may be negative.</summary>
        public void WriteSignedSmall(long value) => WriteSmall(Bits.Zigzag(value));

        /// <summary>Writes the 32 bits of a float.</summary>
        public void WriteFloat(float value) => Put(Bits.Of(value), 32);

        /// <summary>Writes the 64 bits of a double.</summary>
        public void WriteDouble(double value) => Put(Bits.Of(value), 64);

        /// <summary>Writes a number as its distance from low, to the nearest step.</summary>
        public void WriteDoubleIn(double value, double low, double high, double step)
        {
            ulong top = Bits.TopStep(low, high, step);
            WriteUIntIn(Bits.ToSteps(Ranges.Check(value, low, high), low, step), 0, top);
        }

        /// <summary>Is <see cref="WriteDoubleIn"/> for a float. The one nearest to a bound counts as that bound.</summary>
        public void WriteFloatIn(float value, double low, double high, double step)
        {
            double wide = value;
            if (float.IsFinite(value))
            {
                wide = value == (float)low ? low : value == (float)high ? high : value;
            }
            WriteDoubleIn(wide, low, high, step);
        }

        /// <summary>Writes a rotation in 32 bits.</summary>
        public void WriteQuaternion(Quaternion value) => Put(Rotation.Pack(value), 32);

        /// <summary>Writes bytes with no length, which the reader must know.</summary>
        public void WriteRaw(ReadOnlySpan<byte> bytes)
        {
            foreach (byte each in bytes)
            {
                Put(each, 8);
            }
        }

        /// <summary>Is <see cref="WriteRaw"/> for exactly this many bytes.</summary>
        public void WriteFixed(ReadOnlySpan<byte> bytes, int size)
        {
            Ranges.CheckExactLength(bytes.Length, size);
            WriteRaw(bytes);
        }

        /// <summary>Writes a length and that many bytes.</summary>
        public void WriteBytes(ReadOnlySpan<byte> bytes, int maxSize = int.MaxValue)
        {
            WriteUvarint((ulong)Ranges.CheckLength(bytes.Length, maxSize));
            WriteRaw(bytes);
        }

        /// <summary>Writes text as standard UTF-8, of up to this many bytes.</summary>
        public void WriteString(ReadOnlySpan<char> text, int maxSize = int.MaxValue)
        {
            byte[] bytes = ArrayPool<byte>.Shared.Rent(Ranges.CheckLength(Utf8.SizeOf(text), maxSize));
            WriteBytes(bytes.AsSpan(0, Utf8.Encode(text, bytes)));
            ArrayPool<byte>.Shared.Return(bytes);
        }

        /// <summary>Writes the bits that <see cref="Parser.ReadTail"/> kept.</summary>
        public void WriteTail(Tail tail)
        {
            int whole = (int)(tail.Length / 8);
            int more = (int)(tail.Length % 8);
            WriteRaw(tail.Bytes.Span[..whole]);
            if (more > 0)
            {
                Put((ulong)tail.Bytes.Span[whole] >> (8 - more), more);
            }
        }

        /// <summary>Writes a number that fits in its width.</summary>
        private void Put(ulong value, int width)
        {
            if (width > 32)
            {
                Put(value >> 32, width - 32);
                value = (uint)value;
                width = 32;
            }
            if (_buffer.Length - _whole < 8)
            {
                Array.Resize(ref _buffer, checked(2 * _buffer.Length));
            }
            _pending = (_pending << width) | value;
            _pendingWidth += width;
            while (_pendingWidth >= 8)
            {
                _pendingWidth -= 8;
                _buffer[_whole++] = (byte)(_pending >> _pendingWidth);
            }
        }
    }
}

namespace DuskMsg.Netcode
{
    using System;

    /// <summary>Bytes, first in and first out, in one buffer that is reused.</summary>
    internal sealed class ByteQueue
    {
        private byte[] _buffer = Array.Empty<byte>();
        private int _start;

        public int Length { get; private set; }

        /// <summary>Valid until the next Add.</summary>
        public ReadOnlySpan<byte> Bytes => _buffer.AsSpan(_start, Length);

        public void Add(ReadOnlySpan<byte> bytes)
        {
            int length = Length + bytes.Length;
            if (_start + length > _buffer.Length)
            {
                // With room for as much again, each byte is moved only a few times.
                byte[] buffer = 2 * length > _buffer.Length ? new byte[3 * length] : _buffer;
                Bytes.CopyTo(buffer);
                _buffer = buffer;
                _start = 0;
            }
            bytes.CopyTo(_buffer.AsSpan(_start + Length));
            Length = length;
        }

        public void Drop(int count)
        {
            _start += count;
            Length -= count;
        }

        /// <summary>Moves out as many as fit, and returns how many.</summary>
        public int MoveTo(Span<byte> buffer)
        {
            int count = Math.Min(Length, buffer.Length);
            Bytes[..count].CopyTo(buffer);
            Drop(count);
            return count;
        }
    }
}

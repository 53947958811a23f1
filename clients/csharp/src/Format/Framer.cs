namespace DuskMsg
{
    using System;

    /// <summary>Finds the messages in a stream of bytes, however that is cut into chunks.</summary>
    public sealed class Framer
    {
        private readonly Limits _limits;
        private readonly Scanner _scanner = new();
        private byte[] _buffer = Array.Empty<byte>();
        private int _start; // the bytes that wait are those of the buffer from here to _end
        private int _end;
        private long _passed; // the bytes of the stream before those

        /// <summary>Makes a framer that holds each message to these limits.</summary>
        public Framer(Limits limits = default)
        {
            _limits = limits;
            _scanner.Start(limits.MaxSize, limits.MaxDepth);
        }

        /// <summary>How many bytes have been pushed and not yet read.</summary>
        private int Waiting => _end - _start;

        private Span<byte> WaitingBytes => _buffer.AsSpan(_start, Waiting);

        /// <summary>Takes a copy of more bytes. Then call <see cref="TryRead"/> until it has no message.</summary>
        public void Push(ReadOnlySpan<byte> chunk)
        {
            if (chunk.Length > _buffer.Length - _end)
            {
                // With room for as much again, each byte is moved only a few times.
                int wanted = (int)Math.Min(2L * Waiting + chunk.Length, int.MaxValue);
                byte[] buffer = wanted > _buffer.Length ? new byte[wanted] : _buffer;
                WaitingBytes.CopyTo(buffer);
                _buffer = buffer;
                _end = Waiting;
                _start = 0;
            }
            chunk.CopyTo(_buffer.AsSpan(_end));
            _end += chunk.Length;
        }

        /// <summary>Gives the next message, if all of it has arrived. It is valid until the next push.</summary>
        /// <exception cref="DuskException">The stream is malformed. Each later call throws the same.</exception>
        public bool TryRead(out Message message)
        {
            message = default;
            try
            {
                if (!_scanner.Advance(WaitingBytes))
                {
                    return false;
                }
            }
            catch (DuskException error)
            {
                throw InStream(error);
            }
            int size = _scanner.Position;
            message = new Message(WaitingBytes[..size]);
            _start += size;
            _passed += size;
            _scanner.Start(_limits.MaxSize, _limits.MaxDepth);
            return true;
        }

        /// <summary>Says that the stream has ended, once <see cref="TryRead"/> has no message.</summary>
        /// <exception cref="DuskException">It ended inside a message.</exception>
        public void End()
        {
            if (Waiting > 0)
            {
                throw InStream(_scanner.Truncated(WaitingBytes));
            }
        }

        private DuskException InStream(DuskException error) => error.At(error.Path, _passed + error.Offset);
    }
}

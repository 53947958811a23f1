namespace DuskMsg
{
    using System;

    /// <summary>Bytes that are equal to others with the same content. The default value is empty.</summary>
    public readonly struct ByteString : IEquatable<ByteString>
    {
        private static byte[] _zeros = Array.Empty<byte>();

        /// <summary>Wraps memory, and doesn't copy it.</summary>
        public ByteString(ReadOnlyMemory<byte> memory) => Memory = memory;

        /// <summary>The bytes.</summary>
        public ReadOnlyMemory<byte> Memory { get; }

        /// <summary>The bytes.</summary>
        public ReadOnlySpan<byte> Span => Memory.Span;

        /// <summary>How many they are.</summary>
        public int Length => Memory.Length;

        /// <summary>Wraps an array, and doesn't copy it.</summary>
        public static implicit operator ByteString(byte[] bytes) => new(bytes);

        /// <summary>Compares contents.</summary>
        public static bool operator ==(ByteString left, ByteString right) => left.Equals(right);

        /// <summary>Compares contents.</summary>
        public static bool operator !=(ByteString left, ByteString right) => !left.Equals(right);

        /// <summary>Returns this many zeros, which share their memory with all others.</summary>
        public static ByteString Zeros(int length)
        {
            byte[] zeros = _zeros;
            if (zeros.Length < length)
            {
                zeros = new byte[length];
                _zeros = zeros;
            }
            return new ByteString(zeros.AsMemory(0, length));
        }

        /// <summary>Returns a copy.</summary>
        public byte[] ToArray() => Memory.ToArray();

        /// <inheritdoc/>
        public bool Equals(ByteString other) => Span.SequenceEqual(other.Span);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is ByteString other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode()
        {
            var hash = new HashCode();
            foreach (byte each in Span)
            {
                hash.Add(each);
            }
            return hash.ToHashCode();
        }
    }
}

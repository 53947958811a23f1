namespace DuskMsg
{
    using System;

    /// <summary>Who sends a message.</summary>
    public enum Sender
    {
        /// <summary>Both may, or it isn't known which did.</summary>
        Either,
        /// <summary>The client.</summary>
        Client,
        /// <summary>The server.</summary>
        Server,
    }

    /// <summary>For generated code: what a session must know of a message.</summary>
    [Flags]
    public enum MessageTraits
    {
        /// <summary>It is reliable, and goes to its handler.</summary>
        None = 0,
        /// <summary>It holds other messages.</summary>
        Batch = 1,
        /// <summary>It may be dropped.</summary>
        Unreliable = 2,
        /// <summary>The schema marks it secret, or something that may be inside it.</summary>
        HoldsSecret = 4,
    }

    /// <summary>A top-level message of a schema. It is safe across threads.</summary>
    public abstract class MessageType
    {
        private readonly MessageTraits _traits;

        private protected MessageType(byte name, string label, Sender from, MessageTraits traits)
        {
            Name = name;
            Label = label;
            From = from;
            _traits = traits;
        }

        /// <summary>Its MSG_ constant.</summary>
        public byte Name { get; }

        /// <summary>Its name in the schema.</summary>
        public string Label { get; }

        /// <summary>Who may send it.</summary>
        public Sender From { get; }

        internal bool IsBatch => (_traits & MessageTraits.Batch) != 0;

        internal bool IsUnreliable => (_traits & MessageTraits.Unreliable) != 0;

        internal bool HoldsSecret => (_traits & MessageTraits.HoldsSecret) != 0;

        /// <inheritdoc/>
        public override string ToString() => Label;

        /// <summary>Throws what <see cref="MessageType{T}.Decode"/> would.</summary>
        internal abstract void Validate(ReadOnlySpan<byte> bytes, Pool? pool, Sender from, Limits limits);

        /// <summary>Returns who sent a message of this type, given what else is known.</summary>
        internal Sender SenderGiven(Sender known) => From == Sender.Either ? known : From;

        /// <summary>Passes the next message of a reader, if it is a valid one of this type.</summary>
        internal abstract void Check(ref Reader reader);
    }

    /// <summary>A top-level message of a schema, whose value is a <typeparamref name="T"/>.</summary>
    public sealed class MessageType<T> : MessageType
    {
        private readonly ReadFunc<T> _read;
        private readonly WriteAction<T> _write;

        /// <summary>For generated code.</summary>
        public MessageType(byte name, string label, Sender from, ReadFunc<T> read, WriteAction<T> write, MessageTraits traits)
            : base(name, label, from, traits)
        {
            _read = read;
            _write = write;
        }

        /// <summary>Checks a value, and adds its message to a writer. That allocates nothing, once the writer has grown.</summary>
        /// <exception cref="DuskException">The schema doesn't allow the value. None of the message is written.</exception>
        public void Encode(Writer writer, T value) => writer.WriteWhole(Name, value, _write, isTyped: true);

        /// <summary>Checks a value, and returns its message in memory of its own.</summary>
        /// <exception cref="DuskException">The schema doesn't allow the value.</exception>
        public StoredMessage Encode(T value)
        {
            var writer = new Writer();
            Encode(writer, value);
            return new StoredMessage(writer.Written.ToArray());
        }

        /// <summary>Checks exactly one message, and returns its value, which shares no memory with the input.</summary>
        /// <param name="bytes">The message.</param>
        /// <param name="pool">Where the value's objects come from. They are then valid until the pool is next used.</param>
        /// <param name="from">Who sent it. That decides what a batch may hold, if either side may send the batch.</param>
        /// <param name="limits">Its greatest size and depth.</param>
        /// <exception cref="DuskException">It is malformed, or the schema doesn't allow it.</exception>
        public T Decode(ReadOnlySpan<byte> bytes, Pool? pool = null, Sender from = Sender.Either, Limits limits = default)
        {
            if (bytes.Length > limits.MaxSize)
            {
                Scanner.Check(bytes, limits);
            }
            var reader = new Reader(bytes, limits.MaxDepth, Pool.Renewed(pool), SenderGiven(from));
            T value;
            try
            {
                value = reader.NextName == Name
                    ? _read(ref reader)
                    : throw new DuskException(ErrorCode.WrongType, $"want the message {Label}, whose name is {Name}");
            }
            catch (DuskException error)
            {
                // A fault in the format comes before one against the schema, and the scanner knows its exact place.
                Scanner.Check(bytes, limits);
                throw error.At(Scanner.PathTo(bytes, reader.Current), reader.Current);
            }
            if (!reader.AtEnd)
            {
                Scanner.Check(bytes, limits);
            }
            return value;
        }

        internal override void Validate(ReadOnlySpan<byte> bytes, Pool? pool, Sender from, Limits limits) => Decode(bytes, pool, from, limits);

        internal override void Check(ref Reader reader) => _read(ref reader);
    }
}

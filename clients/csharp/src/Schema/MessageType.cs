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

    /// <summary>What a session does with a message.</summary>
    public enum MessageRole
    {
        /// <summary>It goes to its handler.</summary>
        Plain,
        /// <summary>It holds other messages.</summary>
        Batch,
        /// <summary>It makes a call.</summary>
        Request,
        /// <summary>It answers a call.</summary>
        Reply,
    }

    /// <summary>How a schema wants a message sent. The default value is the usual way.</summary>
    public readonly struct Delivery
    {
        /// <summary>For generated code.</summary>
        public Delivery(bool unreliable = false, int channel = 0, int priority = 0, double rate = 0, int burst = 0)
        {
            Unreliable = unreliable;
            Channel = channel;
            Priority = priority;
            Rate = rate;
            Burst = burst;
        }

        /// <summary>It may be sent as a datagram.</summary>
        public bool Unreliable { get; }

        /// <summary>From 0 to 7. Messages keep their order only within one.</summary>
        public int Channel { get; }

        /// <summary>-1 for bulk, 0 for normal and 1 for urgent.</summary>
        public int Priority { get; }

        /// <summary>How many a server takes in a second, or 0 for no limit of its own.</summary>
        public double Rate { get; }

        /// <summary>How many a server takes at once.</summary>
        public int Burst { get; }
    }

    /// <summary>A top-level message of a schema. It is safe across threads.</summary>
    public abstract class MessageType
    {
        private protected MessageType(byte name, string label, Sender from, MessageRole role, Delivery delivery)
        {
            Name = name;
            Label = label;
            From = from;
            Role = role;
            Delivery = delivery;
        }

        /// <summary>Its MSG_ constant.</summary>
        public byte Name { get; }

        /// <summary>Its name in the schema.</summary>
        public string Label { get; }

        /// <summary>Who may send it.</summary>
        public Sender From { get; }

        /// <summary>What a session does with it.</summary>
        public MessageRole Role { get; }

        /// <summary>How it is sent.</summary>
        public Delivery Delivery { get; }

        /// <summary>Throws what <see cref="MessageType{T}.Decode"/> would.</summary>
        public abstract void Validate(ReadOnlySpan<byte> bytes, Pool? pool = null, Sender from = Sender.Either, Limits limits = default);

        /// <inheritdoc/>
        public override string ToString() => Label;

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
        public MessageType(
            byte name,
            string label,
            Sender from,
            ReadFunc<T> read,
            WriteAction<T> write,
            MessageRole role = MessageRole.Plain,
            Delivery delivery = default)
            : base(name, label, from, role, delivery)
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

        /// <inheritdoc/>
        public override void Validate(ReadOnlySpan<byte> bytes, Pool? pool = null, Sender from = Sender.Either, Limits limits = default) =>
            Decode(bytes, pool, from, limits);

        internal override void Check(ref Reader reader) => _read(ref reader);
    }
}

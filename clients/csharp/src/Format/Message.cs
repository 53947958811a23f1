namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using static System.Buffers.Binary.BinaryPrimitives;

    /// <summary>A view of one valid message. It borrows its bytes: to keep it, call <see cref="Store"/>.</summary>
    /// <remarks>An accessor of another type than the message's throws <see cref="ErrorCode.WrongType"/>.</remarks>
    public readonly ref struct Message
    {
        /// <summary>Trusts its bytes.</summary>
        internal Message(ReadOnlySpan<byte> wire) => Wire = wire;

        /// <summary>Its encoding.</summary>
        public ReadOnlySpan<byte> Wire { get; }

        /// <summary>Its plain container, or its custom code.</summary>
        public ContainerType Type => Layout.Plain;

        /// <summary>What the application means by it: a MSG_ or FIELD_ constant.</summary>
        public byte Name => Wire[1];

        /// <summary>The id of an entity variant.</summary>
        public long? Id => !Layout.HasId ? null
            : ReadInt64BigEndian(Type == ContainerType.List ? Wire[^Layout.IdSize..] : Wire[Layout.HeaderSize..]);

        /// <summary>The fields of a list, for foreach. Each step passes over the whole of one field.</summary>
        public FieldEnumerator Fields
        {
            get
            {
                Require(Type == ContainerType.List, "list");
                return new FieldEnumerator(Wire[Layout.Head..^Layout.Tail]);
            }
        }

        private Layout Layout => Wire.IsEmpty
            ? throw new DuskException(ErrorCode.Missing, "there is no message")
            : Layout.Of(Wire[0]);

        /// <summary>Checks that the bytes are exactly one message, and returns a view of them.</summary>
        /// <exception cref="DuskException">They are not.</exception>
        public static Message Parse(ReadOnlySpan<byte> bytes, Limits limits = default)
        {
            Scanner.Check(bytes, limits);
            return new Message(bytes);
        }

        /// <summary>Returns a copy that has its own memory.</summary>
        public StoredMessage Store() => new(Wire.ToArray());

        /// <summary>Finds the first field of a list that has this name.</summary>
        public bool TryGetField(byte name, out Message field)
        {
            foreach (Message each in Fields)
            {
                if (each.Name == name)
                {
                    field = each;
                    return true;
                }
            }
            field = default;
            return false;
        }

        /// <summary>Returns the first field of a list that has this name.</summary>
        /// <exception cref="DuskException">There is none.</exception>
        public Message Field(byte name) => TryGetField(name, out Message field)
            ? field
            : throw new DuskException(ErrorCode.Missing, "there is no such field", new[] { Name, name });

        /// <summary>Returns an integer of any width, if it fits.</summary>
        public int AsInt()
        {
            long value = AsLong();
            return value == (int)value
                ? (int)value
                : throw Ranges.OutOfRange(int.MinValue, int.MaxValue).At(new[] { Name }, null);
        }

        /// <summary>Returns an integer of any width.</summary>
        public long AsLong()
        {
            Require(Type is ContainerType.Byte or ContainerType.Short or ContainerType.Int or ContainerType.Long, "an integer");
            return NewReader().ReadInteger();
        }

        /// <summary>Returns a float.</summary>
        public float AsFloat() => NewReader(ContainerType.Float).ReadFloat();

        /// <summary>Returns a double, or a float as one.</summary>
        public double AsDouble() => Type == ContainerType.Float ? AsFloat() : NewReader(ContainerType.Double).ReadDouble();

        /// <summary>Returns the text of a string. A lone surrogate is kept.</summary>
        public string AsString() => NewReader(ContainerType.String).ReadString();

        /// <summary>Returns the texts of a strings.</summary>
        public List<string> AsStrings() => NewReader(ContainerType.Strings).ReadStrings();

        /// <summary>Returns a view of the content of a bytes message, or of a custom type's payload.</summary>
        public ReadOnlySpan<byte> AsBytes()
        {
            Require(Layout.Shape == Shape.Counted, "bytes or a custom type");
            return NewReader().BorrowPayload(Type);
        }

        /// <summary>Returns a map.</summary>
        public TileMap AsTileMap() => NewReader(ContainerType.Map).ReadTileMap();

        /// <summary>Returns an entity-update.</summary>
        public EntityUpdate AsEntityUpdate() => NewReader(ContainerType.EntityUpdate).ReadEntityUpdate();

        /// <summary>Returns the rows of a transaction.</summary>
        public List<TransactionItem> AsTransaction() => NewReader(ContainerType.Transaction).ReadTransaction();

        /// <summary>Returns its container and name. It shows no value, which may be a secret.</summary>
        public override string ToString() => Wire.IsEmpty ? "no message" : $"{Layout.Word} named {Name}";

        private Reader NewReader(ContainerType wanted)
        {
            Require(Type == wanted, Layout.Of((byte)wanted).Word);
            return NewReader();
        }

        private Reader NewReader()
        {
            var reader = new Reader(Wire, Limits.DepthCeiling, Pool.None, Sender.Either) { AllowsLoneSurrogates = true };
            if (Layout.HasId)
            {
                reader.ExpectId();
            }
            return reader;
        }

        private void Require(bool condition, string wanted)
        {
            if (!condition)
            {
                throw new DuskException(ErrorCode.WrongType, $"want {wanted}, found {Layout.Word}", new[] { Name });
            }
        }
    }

    /// <summary>Goes through the fields of a list.</summary>
    public ref struct FieldEnumerator
    {
        private ReadOnlySpan<byte> _rest;

        internal FieldEnumerator(ReadOnlySpan<byte> fields)
        {
            _rest = fields;
            Current = default;
        }

        /// <summary>The field that has been reached.</summary>
        public Message Current { get; private set; }

        /// <summary>Lets foreach take it.</summary>
        public readonly FieldEnumerator GetEnumerator() => this;

        /// <summary>Goes to the next field, if there is one.</summary>
        public bool MoveNext()
        {
            if (_rest.IsEmpty)
            {
                return false;
            }
            Layout layout = Layout.Of(_rest[0]);
            int size = layout.Shape == Shape.Fixed ? layout.Head : Scanner.SizeOf(_rest, Limits.DepthCeiling);
            Current = new Message(_rest[..size]);
            _rest = _rest[size..];
            return true;
        }
    }

    /// <summary>One valid message, in a form that a field or a collection can hold.</summary>
    public readonly struct StoredMessage
    {
        /// <summary>Trusts its bytes.</summary>
        internal StoredMessage(ReadOnlyMemory<byte> wire) => Wire = wire;

        /// <summary>Its encoding.</summary>
        public ReadOnlyMemory<byte> Wire { get; }

        /// <summary>A view of it, which has the accessors.</summary>
        public Message View => new(Wire.Span);

        /// <inheritdoc cref="Message.ToString"/>
        public override string ToString() => View.ToString();
    }
}

namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using static System.Buffers.Binary.BinaryPrimitives;

    /// <summary>Reads the next message of a reader as a <typeparamref name="T"/>.</summary>
    public delegate T ReadFunc<T>(ref Reader reader);

    /// <summary>For generated code: reads one container after another, and checks each as it goes.</summary>
    /// <remarks>Its errors have no place. Whoever made it adds that from Current, so that reading keeps no path.</remarks>
    public ref partial struct Reader
    {
        private readonly ReadOnlySpan<byte> _bytes;
        private int _position;
        private int _depthLeft; // how many more lists may open inside one another
        private int _unclaimed; // the bytes of the input, less the elements that room has been made for
        private int _variantAt; // where the message starts that is to be read as an entity variant
        private bool _inBatch; // a member is being checked, so a batch inside it needs no copies of its own

        internal Reader(ReadOnlySpan<byte> bytes, int maxDepth, Pool pool, Sender from)
        {
            this = default;
            _bytes = bytes;
            _depthLeft = maxDepth;
            _unclaimed = bytes.Length;
            _variantAt = -1;
            Pool = pool;
            From = from;
        }

        /// <summary>Where objects come from.</summary>
        public Pool Pool { get; }

        /// <summary>The name of the next message, or -1 at the end of the input.</summary>
        public readonly int NextName => _bytes.Length - _position > 1 ? _bytes[_position + 1] : -1;

        /// <summary>Who sent the message, which decides what a batch may hold.</summary>
        internal Sender From { get; set; }

        /// <summary>Where the message that an error is about starts.</summary>
        internal int Current { get; private set; }

        /// <summary>Whether text may hold half of a surrogate pair, as it may where there is no schema.</summary>
        internal bool AllowsLoneSurrogates { get; set; }

        internal readonly bool AtEnd => _position == _bytes.Length;

        /// <summary>Enters a list, and returns its count of fields. Read those, and then call EndList.</summary>
        public int BeginList()
        {
            Expect(ContainerType.List);
            if (_depthLeft < 1)
            {
                throw new DuskException(ErrorCode.TooDeep, "too many nested lists");
            }
            _depthLeft--;
            return ReadCount(Layout.MaxItems);
        }

        /// <summary>Leaves a list.</summary>
        public void EndList() => _depthLeft++;

        /// <summary>Reports whether the next field is the first of its name. If it isn't, it is passed over.</summary>
        /// <param name="seen">Whether a field of that name has been read. It is set.</param>
        public bool IsFirst(ref bool seen)
        {
            if (seen)
            {
                Skip();
                return false;
            }
            seen = true;
            return true;
        }

        /// <summary>Is IsFirst for the member of a oneof, which throws if another member has been read.</summary>
        /// <param name="seen">The name of the member that has been read, or -1. It is set.</param>
        public bool IsFirstOfOneof(ref int seen)
        {
            int name = NextName;
            if (seen == name)
            {
                Skip();
                return false;
            }
            if (seen >= 0)
            {
                Current = _position;
                throw new DuskException(ErrorCode.BadCount, $"only one of the fields {seen} and {name} may be there");
            }
            seen = name;
            return true;
        }

        /// <summary>Reads a field that the schema doesn't have, and returns those that are kept, with it.</summary>
        public List<StoredMessage> Keep(List<StoredMessage>? kept)
        {
            kept ??= Pool.TakeList<StoredMessage>();
            Pool.Retain(kept.Count == kept.Capacity ? kept.Count : 0);
            kept.Add(new StoredMessage(Pool.Copy(Skip())));
            return kept;
        }

        /// <summary>Reads an entity variant, given how to read its plain message.</summary>
        public About<T> ReadAbout<T>(ReadFunc<T> read)
        {
            int start = _position;
            ExpectId();
            T value = read(ref this);
            bool isList = Layout.Of(_bytes[start]).Plain == ContainerType.List;
            long id = ReadInt64BigEndian(isList ? Take(Layout.IdSize) : _bytes[(start + Layout.HeaderSize)..]);
            return new About<T>(id, value);
        }

        /// <summary>Reads a notify.</summary>
        public Notify ReadNotify()
        {
            Expect(ContainerType.Notify);
            return default;
        }

        /// <summary>Reads an integer that is 0 or 1.</summary>
        public bool ReadBool() => ReadInteger(0, 1) == 1;

        /// <summary>Reads an integer of any width.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public long ReadInteger(long min = long.MinValue, long max = long.MaxValue)
        {
            ContainerType type = ReadHeader();
            return Ranges.Check(type == ContainerType.Int ? ReadInt32BigEndian(Take(4)) : ReadIntegerBody(type), min, max);
        }

        /// <summary>Reads all 64 bits of a long as unsigned, or a narrower integer that isn't negative.</summary>
        public ulong ReadULong(ulong min = 0, ulong max = ulong.MaxValue)
        {
            ContainerType type = ReadHeader();
            long value = ReadIntegerBody(type);
            return value >= 0 || type == ContainerType.Long
                ? Ranges.Check((ulong)value, min, max)
                : throw Ranges.OutOfRange(min, max);
        }

        /// <summary>Reads a float.</summary>
        public float ReadFloat()
        {
            Expect(ContainerType.Float);
            return Bits.ToFloat(ReadUInt32BigEndian(Take(4)));
        }

        /// <summary>Reads a double.</summary>
        public double ReadDouble()
        {
            Expect(ContainerType.Double);
            return Bits.ToDouble(ReadUInt64BigEndian(Take(8)));
        }

        /// <summary>Reads a string of up to this many bytes.</summary>
        public string ReadString(int maxSize = int.MaxValue)
        {
            Expect(ContainerType.String);
            return ReadStr(maxSize);
        }

        /// <summary>Reads a strings.</summary>
        public List<string> ReadStrings(int maxCount = int.MaxValue, int maxSize = int.MaxValue)
        {
            Expect(ContainerType.Strings);
            int count = Ranges.CheckLength(ReadCount(Layout.MaxStrings), maxCount);
            List<string> all = TakeList<string>(count);
            while (all.Count < count)
            {
                all.Add(ReadStr(maxSize));
            }
            return all;
        }

        /// <summary>Reads a bytes message.</summary>
        public ByteString ReadBytes(int maxSize = int.MaxValue)
        {
            ReadOnlySpan<byte> bytes = BorrowPayload(ContainerType.Bytes);
            Ranges.CheckLength(bytes.Length, maxSize);
            return new ByteString(Pool.Copy(bytes));
        }

        /// <summary>Reads a bytes message of exactly this size.</summary>
        public ByteString ReadFixed(int size) => new(Pool.Copy(BorrowFixed(size)));

        /// <summary>Reads a custom type, and returns a parser of its payload.</summary>
        public Parser ReadPacked(byte code) => new(BorrowPayload((ContainerType)code), Pool);

        /// <summary>Reads a bytes message or a custom type, and returns a view of the input.</summary>
        internal ReadOnlySpan<byte> BorrowPayload(ContainerType type)
        {
            Expect(type);
            int start = _position;
            if (start < _bytes.Length && _bytes[start] < 0x80)
            {
                return Take(1 + _bytes[start])[1..];
            }
            _position = Current + Scanner.SizeOf(_bytes[Current..], 0);
            while (_bytes[start] >= 0x80)
            {
                start++;
            }
            return _bytes[(start + 1).._position];
        }

        /// <summary>Says that the next message must be an entity variant.</summary>
        internal void ExpectId()
        {
            Current = _position;
            if (AtEnd)
            {
                throw Truncated();
            }
            if (Layout.Find(_bytes[_position]) is not { HasId: true })
            {
                throw Mismatch("an entity variant");
            }
            _variantAt = _position;
        }

        private static DuskException Truncated() => new(ErrorCode.Truncated, "the input ends inside a message");

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private ReadOnlySpan<byte> Take(int size)
        {
            if (size > _bytes.Length - _position)
            {
                throw Truncated();
            }
            ReadOnlySpan<byte> taken = _bytes.Slice(_position, size);
            _position += size;
            return taken;
        }

        /// <summary>Passes the next message, whatever it is, and returns it.</summary>
        private ReadOnlySpan<byte> Skip() => Take(Scanner.SizeOf(_bytes[_position..], _depthLeft));

        /// <summary>Passes what comes before the body of the next message, and returns its plain code.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private ContainerType ReadHeader()
        {
            Current = _position;
            byte code = Take(Layout.HeaderSize)[0];
            return Current == _variantAt ? PassId(Layout.Of(code)) : (ContainerType)code;
        }

        private ContainerType PassId(Layout layout)
        {
            _variantAt = -1;
            Take(layout.Body - Layout.HeaderSize);
            return layout.Plain;
        }

        private void Expect(ContainerType type)
        {
            if (ReadHeader() != type)
            {
                throw Mismatch(Layout.IsCustom(type) ? $"custom type {type}" : Layout.Of((byte)type).Word);
            }
        }

        private readonly DuskException Mismatch(string wanted)
        {
            Layout? found = Layout.Find(_bytes[Current]);
            return new(ErrorCode.WrongType, $"want {wanted}, found {(found is { HasId: true } ? "entity " : "")}{found?.Word}");
        }

        private long ReadIntegerBody(ContainerType type) => type switch
        {
            ContainerType.Byte => (sbyte)Take(1)[0],
            ContainerType.Short => ReadInt16BigEndian(Take(2)),
            ContainerType.Int => ReadInt32BigEndian(Take(4)),
            ContainerType.Long => ReadInt64BigEndian(Take(8)),
            _ => throw Mismatch("an integer"),
        };

        /// <summary>Reads the count in a container's head.</summary>
        private int ReadCount(int most)
        {
            int count = ReadUInt16BigEndian(Take(2));
            return count <= most ? count : throw new DuskException(ErrorCode.BadCount, $"the limit is {most} items");
        }

        /// <summary>Reads a length and modified UTF-8, inside a body.</summary>
        private string ReadStr(int maxSize = int.MaxValue)
        {
            ReadOnlySpan<byte> bytes = Take(ReadUInt16BigEndian(Take(2)));
            string text = ModifiedUtf8.Decode(bytes);
            if (text.Length != bytes.Length && !AllowsLoneSurrogates)
            {
                ModifiedUtf8.CheckSurrogates(text);
            }
            Ranges.CheckLength(bytes.Length, maxSize);
            return text;
        }

        private ReadOnlySpan<byte> BorrowFixed(int size)
        {
            ReadOnlySpan<byte> bytes = BorrowPayload(ContainerType.Bytes);
            Ranges.CheckExactLength(bytes.Length, size);
            return bytes;
        }

        private List<T> TakeList<T>(int claimed) => Pool.TakeList<T>(Claim(claimed));

        /// <summary>Returns a count to make room for, if the input has a byte for each element of all counts so far.</summary>
        private int Claim(int count)
        {
            _unclaimed -= count;
            return _unclaimed >= 0 ? count : throw Truncated();
        }
    }
}

namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using static System.Buffers.Binary.BinaryPrimitives;

    /// <summary>Writes a value as a message of this name.</summary>
    public delegate void WriteAction<T>(Writer writer, byte name, T value);

    /// <summary>Writes messages one after another, into a buffer that it reuses.</summary>
    /// <remarks>
    /// A method that refuses a value throws <see cref="DuskException"/>. It first takes back all of the top-level
    /// message, so the buffer has only whole ones, and the next can be written.
    /// </remarks>
    public sealed partial class Writer
    {
        // For each open list: where it starts, the fields of its parent so far, and its id.
        private readonly List<(int Start, int Siblings, long? Id)> _open = new();
        private byte[] _buffer = new byte[256];
        private int _length;
        private int _finished; // the bytes of the top-level messages before the latest
        private int _fields; // so far, in the innermost list
        private long? _nextId;
        private byte _current; // the name of the message that an error is about
        private Composer? _composer;

        /// <summary>The messages so far. They are valid until the next call that writes or clears.</summary>
        /// <exception cref="InvalidOperationException">A list is still open.</exception>
        public ReadOnlySpan<byte> Written => _open.Count == 0
            ? _buffer.AsSpan(0, _length)
            : throw new InvalidOperationException("a list is still open: call EndList");

        /// <summary>Whether a schema's code is writing. Its text has no lone surrogates.</summary>
        private bool IsTyped { get; set; }

        /// <summary>Forgets what was written, and keeps the buffer.</summary>
        public void Clear()
        {
            _finished = 0;
            TakeBack();
        }

        /// <summary>Makes the next message an entity variant, as in <c>writer.About(id).WriteByte(name, 3)</c>.</summary>
        public Writer About(long id)
        {
            _nextId = id;
            return this;
        }

        /// <summary>Starts a list. Write its fields, and then call <see cref="EndList"/>.</summary>
        public void BeginList(byte name)
        {
            int start = _length;
            long? id = _nextId;
            Begin(ContainerType.List, name, 2);
            if (_open.Count == Limits.DepthCeiling)
            {
                throw Refuse(ErrorCode.TooDeep, $"at most {Limits.DepthCeiling} lists can nest; does the value hold itself?");
            }
            _open.Add((start, _fields, id));
            _fields = 0;
        }

        /// <summary>Ends the innermost list.</summary>
        public void EndList()
        {
            if (_open.Count == 0)
            {
                throw new InvalidOperationException("no list is open");
            }
            (int start, int siblings, long? id) = _open[^1];
            _open.RemoveAt(_open.Count - 1);
            _current = _buffer[start + 1];
            PutCount(_buffer.AsSpan(start + Layout.HeaderSize), _fields, Layout.MaxItems);
            _fields = siblings;
            if (id is long value)
            {
                WriteInt64BigEndian(Reserve(Layout.IdSize), value);
            }
        }

        /// <summary>Writes a notify.</summary>
        public void WriteNotify(byte name) => Begin(ContainerType.Notify, name, 0);

        /// <summary>Writes a byte that is 0 or 1.</summary>
        public void WriteBool(byte name, bool value) => Begin(ContainerType.Byte, name, 1)[0] = value ? (byte)1 : (byte)0;

        /// <summary>Writes a byte, which is signed.</summary>
        public void WriteByte(byte name, sbyte value) => Begin(ContainerType.Byte, name, 1)[0] = (byte)value;

        /// <summary>Writes a short.</summary>
        public void WriteShort(byte name, short value) => WriteInt16BigEndian(Begin(ContainerType.Short, name, 2), value);

        /// <summary>Writes an int.</summary>
        public void WriteInt(byte name, int value) => WriteInt32BigEndian(Begin(ContainerType.Int, name, 4), value);

        /// <summary>Writes a long.</summary>
        public void WriteLong(byte name, long value) => WriteInt64BigEndian(Begin(ContainerType.Long, name, 8), value);

        /// <summary>Writes a float.</summary>
        public void WriteFloat(byte name, float value) => WriteFloatBits(name, Bits.Of(value));

        /// <summary>Writes a double.</summary>
        public void WriteDouble(byte name, double value) => WriteUInt64BigEndian(Begin(ContainerType.Double, name, 8), Bits.Of(value));

        /// <summary>Writes a string, of up to 65,535 bytes or a lower limit.</summary>
        public void WriteString(byte name, ReadOnlySpan<char> text, int maxSize = int.MaxValue)
        {
            Begin(ContainerType.String, name, 0);
            PutStr(text, maxSize);
        }

        /// <summary>Writes a strings.</summary>
        public void WriteStrings(byte name, IReadOnlyList<string> all, int maxCount = int.MaxValue, int maxSize = int.MaxValue)
        {
            PutCount(Begin(ContainerType.Strings, name, 2), all.Count, Layout.MaxStrings);
            CheckLength(all.Count, maxCount);
            for (int i = 0; i < all.Count; i++)
            {
                PutStr(all[i], maxSize);
            }
        }

        /// <summary>Writes a bytes message.</summary>
        public void WriteBytes(byte name, ReadOnlySpan<byte> bytes, int maxSize = int.MaxValue)
        {
            bytes.CopyTo(BeginPayload(ContainerType.Bytes, name, bytes.Length));
            CheckLength(bytes.Length, maxSize);
        }

        /// <summary>Writes a custom type, whose code is from 64 to 191.</summary>
        public void WriteCustom(byte name, byte code, ReadOnlySpan<byte> payload)
        {
            if (!Layout.IsCustom((ContainerType)code))
            {
                throw At(name).Refuse(ErrorCode.WrongType, "a custom type's code is from 64 to 191");
            }
            payload.CopyTo(BeginPayload((ContainerType)code, name, payload.Length));
        }

        /// <summary>Writes a message as it is, or after <see cref="About"/> with that id.</summary>
        public void Write(Message message) => Write(message.Name, message);

        /// <summary>Writes a message under another name.</summary>
        public void Write(byte name, Message message)
        {
            ContainerType type = message.Type;
            if (type == ContainerType.List && _open.Count > 0)
            {
                CheckDepth(name, message);
            }
            if (type == ContainerType.EntityUpdate && _nextId is long both)
            {
                WriteEntityUpdate(name, WithId(message.AsEntityUpdate(), both));
                return;
            }
            long? id = _nextId ??= message.Id;
            Layout layout = Layout.Of(message.Wire[0]);
            ReadOnlySpan<byte> body = message.Wire[layout.Body..^(type == ContainerType.List ? layout.Tail : 0)];
            body.CopyTo(Begin(type, name, body.Length));
            if (type == ContainerType.List && id is long last)
            {
                WriteInt64BigEndian(Reserve(Layout.IdSize), last);
            }
        }

        /// <summary>For generated code: says which message the checks that follow are about.</summary>
        public Writer At(byte name)
        {
            _current = name;
            if (_open.Count == 0)
            {
                _finished = _length;
            }
            return this;
        }

        /// <summary>For generated code: returns an empty composer, for the payload of the message of this name.</summary>
        public Composer BeginPacked(byte name)
        {
            At(name);
            _composer ??= new Composer();
            _composer.Clear();
            return _composer;
        }

        internal void WriteFloatBits(byte name, uint bits) => WriteUInt32BigEndian(Begin(ContainerType.Float, name, 4), bits);

        /// <summary>Runs code that writes one message, and that throws with no place and takes nothing back.</summary>
        internal void WriteWhole<T>(byte name, T value, WriteAction<T> write, bool isTyped)
        {
            At(name);
            IsTyped = isTyped;
            Pool.Renewed(_scratch);
            bool written = false;
            try
            {
                write(this, name, value);
                written = true;
            }
            catch (DuskException error) when (error.Path.Count == 0)
            {
                throw Refuse(error.Code, error.Detail);
            }
            finally
            {
                IsTyped = false;
                if (!written)
                {
                    TakeBack();
                }
            }
        }

        private void TakeBack()
        {
            _length = _finished;
            _open.Clear();
            _nextId = null;
        }

        /// <summary>Takes back the top-level message, and returns the error for the current one, or for one inside it.</summary>
        private DuskException Refuse(ErrorCode code, string detail, IEnumerable<byte>? inside = null)
        {
            List<byte> path = _open.ConvertAll(list => _buffer[list.Start + 1]);
            path.Add(_current);
            path.AddRange(inside ?? Array.Empty<byte>());
            TakeBack();
            return new DuskException(code, detail, path);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private Span<byte> Reserve(int size)
        {
            if (size > _buffer.Length - _length)
            {
                Grow(size);
            }
            var reserved = new Span<byte>(_buffer, _length, size);
            _length += size;
            return reserved;
        }

        private void Grow(long more)
        {
            const int LongestArray = 0x7fffffc7;
            if (_length + more > LongestArray)
            {
                throw Refuse(ErrorCode.TooLarge, "a writer holds less than 2 GiB");
            }
            Array.Resize(ref _buffer, (int)Math.Min(2L * _buffer.Length + more, LongestArray));
        }

        /// <summary>Writes what comes before a body, and returns this many bytes of that.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private Span<byte> Begin(ContainerType type, byte name, int size)
        {
            At(name);
            _fields++;
            if (_nextId.HasValue)
            {
                return BeginVariant(type, name, size);
            }
            Span<byte> message = Reserve(Layout.HeaderSize + size);
            message[1] = name;
            message[0] = (byte)type;
            return message.Slice(Layout.HeaderSize);
        }

        private Span<byte> BeginVariant(ContainerType type, byte name, int size)
        {
            Layout plain = Layout.Of((byte)type);
            byte code = plain.EntityCode ?? throw Refuse(ErrorCode.WrongType, $"this {plain.Word} has no entity variant");
            int body = Layout.Of(code).Body;
            Span<byte> message = Reserve(body + size);
            message[0] = code;
            message[1] = name;
            if (type != ContainerType.List)
            {
                WriteInt64BigEndian(message[Layout.HeaderSize..], _nextId.GetValueOrDefault());
            }
            _nextId = null;
            return message[body..];
        }

        /// <summary>Starts a bytes message or a custom type, and returns where its payload of this size goes.</summary>
        private Span<byte> BeginPayload(ContainerType type, byte name, int size)
        {
            Begin(type, name, 0);
            int rest = size;
            for (; rest >= 0x80; rest >>= 7)
            {
                Reserve(1)[0] = (byte)(rest | 0x80);
            }
            Reserve(1)[0] = (byte)rest;
            return Reserve(size);
        }

        /// <summary>Fills in the count in a container's head.</summary>
        private void PutCount(Span<byte> head, int count, int most)
        {
            if (count > most)
            {
                throw Refuse(ErrorCode.BadCount, $"{count} items; the limit is {most}");
            }
            WriteUInt16BigEndian(head, (ushort)count);
        }

        /// <summary>Writes a length and modified UTF-8, inside a body.</summary>
        private void PutStr(ReadOnlySpan<char> text, int maxSize = int.MaxValue)
        {
            CheckStringSize(text.Length);
            Span<byte> room = Reserve(2 + ModifiedUtf8.MaxUnitSize * text.Length);
            int size = ModifiedUtf8.Encode(text, room[2..]);
            _length -= room.Length - 2 - size;
            if (size != text.Length && IsTyped)
            {
                ModifiedUtf8.CheckSurrogates(text);
            }
            CheckStringSize(size);
            CheckLength(size, maxSize);
            WriteUInt16BigEndian(room, (ushort)size);
        }

        private void CheckStringSize(int size)
        {
            if (size > Layout.MaxStringSize)
            {
                throw Refuse(ErrorCode.TooLarge, $"a string takes at most {Layout.MaxStringSize} bytes");
            }
        }

        private void CheckLength(int length, int max)
        {
            if (length > max)
            {
                throw Refuse(ErrorCode.OutOfRange, Ranges.TooLong(length, max).Detail);
            }
        }

        private void CheckDepth(byte name, Message list)
        {
            try
            {
                Scanner.SizeOf(list.Wire, Limits.DepthCeiling - _open.Count);
            }
            catch (DuskException)
            {
                throw At(name).Refuse(ErrorCode.TooDeep, $"at most {Limits.DepthCeiling} lists can nest");
            }
        }
    }
}

namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using static System.Buffers.Binary.BinaryPrimitives;

    /// <summary>Checks one message, and finds its end.</summary>
    /// <remarks>
    /// It moves by whole steps: a field, an item, or the start or end of a list. A step that lacks bytes changes
    /// nothing, so the verdict doesn't depend on how they arrive. Each count promises bytes: a list of 1,000 fields has
    /// at least 1,000 headers to come. Their sum is kept, so that a message that can't fit the limit is refused before
    /// it arrives.
    /// </remarks>
    internal sealed class Scanner
    {
        private const int LeastStr = 2;
        private const int LeastRow = 12;
        private const long Incomplete = -1;

        [ThreadStatic]
        private static Scanner? _shared;

        // For each open list: its name, the fields that follow it in its parent, and the size of its id.
        private readonly List<(byte Name, int Resume, int Tail)> _open = new();
        private int _maxSize;
        private int _maxDepth;
        private long _owed; // the fewest bytes that must follow Position
        private int _fieldsLeft; // in the innermost list
        private int _itemsLeft; // the strs or rows to come in the current field
        private bool _itemsAreRows;
        private byte _itemsName;

        /// <summary>Where the next step starts.</summary>
        public int Position { get; private set; }

        /// <summary>Checks the message at the start of some bytes, and returns its size.</summary>
        public static int SizeOf(ReadOnlySpan<byte> bytes, int maxDepth, int maxSize = int.MaxValue)
        {
            Scanner scanner = _shared ??= new Scanner();
            scanner.Start(maxSize, maxDepth);
            return scanner.Advance(bytes) ? scanner.Position : throw scanner.Truncated(bytes);
        }

        /// <summary>Throws unless the bytes are exactly one message.</summary>
        public static void Check(ReadOnlySpan<byte> bytes, Limits limits)
        {
            int size = SizeOf(bytes, limits.MaxDepth, limits.MaxSize);
            if (size < bytes.Length)
            {
                throw new DuskException(ErrorCode.Trailing, $"{bytes.Length - size} more after the message", null, size);
            }
        }

        /// <summary>Returns the names of the lists around the message at an offset, and its own.</summary>
        public static List<byte> PathTo(ReadOnlySpan<byte> bytes, int offset)
        {
            var scanner = new Scanner();
            scanner.Start(int.MaxValue, Limits.DepthCeiling);
            scanner.Advance(bytes[..offset]);
            return scanner.Path(bytes);
        }

        public void Start(int maxSize, int maxDepth)
        {
            _maxSize = maxSize;
            _maxDepth = maxDepth;
            _open.Clear();
            _owed = Layout.HeaderSize;
            _fieldsLeft = 1;
            _itemsLeft = 0;
            Position = 0;
        }

        /// <summary>Takes the bytes that it took before and any that have come since. Is the message whole?</summary>
        public bool Advance(ReadOnlySpan<byte> bytes)
        {
            while (_itemsLeft > 0 || _fieldsLeft > 0 || _open.Count > 0)
            {
                bool stepped = _itemsLeft > 0 ? TakeItem(bytes) : _fieldsLeft > 0 ? TakeField(bytes) : CloseList(bytes);
                if (!stepped)
                {
                    return false;
                }
            }
            return true;
        }

        /// <summary>Returns the error for input that ends where Advance stopped.</summary>
        public DuskException Truncated(ReadOnlySpan<byte> bytes)
        {
            string detail = bytes.IsEmpty ? "the input is empty" : "the input ends inside a message";
            return new DuskException(ErrorCode.Truncated, detail, Path(bytes), bytes.Length);
        }

        /// <summary>Returns the names of the open lists, and that of the field that has been reached.</summary>
        private List<byte> Path(ReadOnlySpan<byte> bytes)
        {
            List<byte> names = _open.ConvertAll(list => list.Name);
            if (_itemsLeft > 0)
            {
                names.Add(_itemsName);
            }
            else if (_fieldsLeft > 0 && bytes.Length - Position >= Layout.HeaderSize)
            {
                names.Add(bytes[Position + 1]);
            }
            return names;
        }

        private DuskException Fault(ReadOnlySpan<byte> bytes, ErrorCode code, string detail) =>
            new(code, detail, Path(bytes), Position);

        /// <summary>Reports whether a step has arrived, once it and the bytes that it promises are known to fit.</summary>
        private bool HasArrived(ReadOnlySpan<byte> bytes, long size, int promised)
        {
            if (Position + size + _owed + promised > _maxSize)
            {
                throw Fault(bytes, ErrorCode.TooLarge, $"the limit for a message is {_maxSize} bytes");
            }
            return Position + size <= bytes.Length;
        }

        /// <summary>Takes one message, or the head of one that has fields or items.</summary>
        private bool TakeField(ReadOnlySpan<byte> bytes)
        {
            int start = Position;
            if (start >= bytes.Length)
            {
                return false;
            }
            // The name may not have arrived yet, and the error mustn't depend on that.
            Layout layout = Layout.Find(bytes[start])
                ?? throw Fault(bytes[..start], ErrorCode.UnknownType, $"code {bytes[start]}");
            if (bytes.Length - start < Layout.HeaderSize)
            {
                return false;
            }
            Shape shape = layout.Shape;
            if (shape == Shape.Fields && _open.Count >= _maxDepth)
            {
                throw Fault(bytes, ErrorCode.TooDeep, $"the limit is {_maxDepth} nested lists");
            }
            if (!HasArrived(bytes, layout.Head, layout.Tail - Layout.HeaderSize))
            {
                return false;
            }

            int count = ReadUInt16BigEndian(bytes[(start + layout.Head - 2)..]);
            if (shape is Shape.Fields or Shape.Rows && count > Layout.MaxItems)
            {
                throw Fault(bytes, ErrorCode.BadCount, $"a {layout.Word} holds at most {Layout.MaxItems} items");
            }
            long size = StepSize(bytes, layout, count);
            int promised = Promised(layout, count) - Layout.HeaderSize;
            if (size == Incomplete || !HasArrived(bytes, size, promised))
            {
                return false;
            }
            if (shape == Shape.Text)
            {
                CheckText(bytes, start + layout.Head, count);
            }

            Position += (int)size;
            _owed += promised;
            _fieldsLeft--;
            if (shape == Shape.Fields)
            {
                _open.Add((bytes[start + 1], _fieldsLeft, layout.Tail));
                _fieldsLeft = count;
            }
            else if (shape is Shape.Texts or Shape.Rows)
            {
                _itemsLeft = count;
                _itemsAreRows = shape == Shape.Rows;
                _itemsName = bytes[start + 1];
            }
            return true;
        }

        private long StepSize(ReadOnlySpan<byte> bytes, Layout layout, int count) => layout.Shape switch
        {
            Shape.Text => layout.Head + count + layout.Tail,
            Shape.Grid => layout.Head + 2 * TileCount(bytes),
            Shape.Counted => CountedSize(bytes, layout.Head),
            _ => layout.Head,
        };

        /// <summary>Returns the fewest bytes that must follow the head of a message with this count.</summary>
        private static int Promised(Layout layout, int count) => layout.Shape switch
        {
            Shape.Fields => count * Layout.HeaderSize + layout.Tail,
            Shape.Texts => count * LeastStr,
            Shape.Rows => count * LeastRow,
            _ => 0,
        };

        private long TileCount(ReadOnlySpan<byte> bytes)
        {
            short width = ReadInt16BigEndian(bytes[(Position + 6)..]);
            short height = ReadInt16BigEndian(bytes[(Position + 8)..]);
            short layers = ReadInt16BigEndian(bytes[(Position + 12)..]);
            if (TileMap.FlawOf(width, height, layers) is string flaw)
            {
                throw Fault(bytes, ErrorCode.BadCount, flaw);
            }
            return (long)width * height * layers;
        }

        private long CountedSize(ReadOnlySpan<byte> bytes, int head)
        {
            const int MaxDigits = 5;
            ReadOnlySpan<byte> digits = bytes[(Position + head)..];
            long length = 0;
            for (int i = 0; i < MaxDigits; i++)
            {
                if (i == digits.Length)
                {
                    return Incomplete;
                }
                if (digits[i] == 0 && i > 0)
                {
                    throw Fault(bytes, ErrorCode.BadCount, "the length is not in its shortest form");
                }
                length |= (digits[i] & 0x7fL) << (7 * i);
                if (digits[i] < 0x80)
                {
                    return head + i + 1 + length;
                }
            }
            return uint.MaxValue; // past any limit
        }

        private bool CloseList(ReadOnlySpan<byte> bytes)
        {
            (_, int resume, int tail) = _open[^1];
            if (bytes.Length - Position < tail)
            {
                return false;
            }
            Position += tail;
            _owed -= tail;
            _fieldsLeft = resume;
            _open.RemoveAt(_open.Count - 1);
            return true;
        }

        /// <summary>Takes one str of a strings, or one row of a transaction.</summary>
        private bool TakeItem(ReadOnlySpan<byte> bytes)
        {
            int start = Position;
            int least = _itemsAreRows ? LeastRow : LeastStr;
            if (bytes.Length - start < LeastStr)
            {
                return false;
            }
            int first = ReadUInt16BigEndian(bytes[start..]);
            if (!HasArrived(bytes, least + first, -least))
            {
                return false;
            }
            int second = _itemsAreRows ? ReadUInt16BigEndian(bytes[(start + least + first - LeastStr)..]) : 0;
            if (!HasArrived(bytes, least + first + second, -least))
            {
                return false;
            }
            CheckText(bytes, start + LeastStr, first);
            CheckText(bytes, start + least + first, second);
            Position += least + first + second;
            _owed -= least;
            _itemsLeft--;
            return true;
        }

        private void CheckText(ReadOnlySpan<byte> bytes, int start, int size)
        {
            int invalid = ModifiedUtf8.FirstInvalid(bytes.Slice(start, size));
            if (invalid >= 0)
            {
                throw new DuskException(ErrorCode.BadString, "not modified UTF-8", Path(bytes), start + invalid);
            }
        }
    }
}

namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>Gives ids to strings that both ends agree on in advance. Any change to it makes a different format.</summary>
    public sealed class StringTable
    {
        internal const int MaxEntries = 65536;

        private readonly string[] _texts;
        private readonly Dictionary<string, int> _ids = new();

        /// <summary>Makes a table of 1 to 65,536 different entries.</summary>
        public StringTable(IEnumerable<string> entries)
        {
            _texts = entries.ToArray();
            for (int id = 0; id < _texts.Length; id++)
            {
                _ids[_texts[id]] = id;
            }
            if (_texts.Length is 0 or > MaxEntries || _ids.Count < _texts.Length)
            {
                throw new DuskException(ErrorCode.BadCount, $"a string table has from 1 to {MaxEntries} different entries");
            }
        }

        /// <summary>Writes the id of a string, or the string itself if it has none.</summary>
        public void Write(Composer composer, string text)
        {
            bool listed = _ids.TryGetValue(text, out int id);
            composer.WriteBool(listed);
            if (listed)
            {
                composer.WriteIndex(id, _texts.Length);
            }
            else
            {
                composer.WriteString(text);
            }
        }

        /// <summary>Reads what <see cref="Write"/> wrote.</summary>
        public string Read(ref Parser parser) =>
            parser.ReadBool() ? _texts[parser.ReadIndex(_texts.Length)] : ReadUnlisted(ref parser, _ids);

        /// <summary>Reads a string that must not be in a table, since it would then have two encodings.</summary>
        internal static string ReadUnlisted(ref Parser parser, Dictionary<string, int> ids)
        {
            string text = parser.ReadString();
            return ids.ContainsKey(text)
                ? throw new DuskException(ErrorCode.Syntax, "the text is spelled out, but the table has an id for it")
                : text;
        }
    }

    /// <summary>Bounds on a learned table, which must be the same at both ends. The default value has the defaults.</summary>
    public readonly struct TableLimits
    {
        private readonly int _maxEntries;
        private readonly int _maxBytes;

        /// <summary>Zero means the default.</summary>
        public TableLimits(int maxEntries = 0, int maxBytes = 0)
        {
            _maxEntries = maxEntries;
            _maxBytes = maxBytes;
        }

        /// <summary>256 by default, and at most 65,536. It sets the width of an id.</summary>
        public int MaxEntries => _maxEntries > 0 ? Math.Min(_maxEntries, StringTable.MaxEntries) : 256;

        /// <summary>Of all entries' text together: 16 KiB by default.</summary>
        public int MaxBytes => _maxBytes > 0 ? _maxBytes : 16 << 10;
    }

    /// <summary>The writing end of a learned table.</summary>
    /// <remarks>
    /// It sends a string with its id until it is told that the receiver has it, and from then on the id alone. So a
    /// payload that is lost or late does no harm.
    /// </remarks>
    public sealed class StringSender
    {
        private readonly int _maxEntries;
        private readonly Dictionary<string, int> _ids = new();
        private readonly HashSet<int> _acknowledged = new();
        private int _room;

        /// <summary>Makes an empty table.</summary>
        public StringSender(TableLimits limits = default)
        {
            _maxEntries = limits.MaxEntries;
            _room = limits.MaxBytes;
        }

        /// <summary>Writes a string, its id, or both.</summary>
        public void Write(Composer composer, string text)
        {
            if (!_ids.TryGetValue(text, out int id) && !TryAdd(text, out id))
            {
                composer.WriteBits(0b00, 2);
                composer.WriteString(text);
            }
            else if (_acknowledged.Contains(id) || !(composer.Taught ??= new()).Add((this, id)))
            {
                composer.WriteBool(true);
                composer.WriteIndex(id, _maxEntries);
            }
            else
            {
                composer.WriteBits(0b01, 2);
                composer.WriteIndex(id, _maxEntries);
                composer.WriteString(text);
            }
        }

        /// <summary>Returns the ids that a payload teaches.</summary>
        public int[] Taught(Composer composer) => composer.Taught is { Count: > 0 } taught
            ? taught.Where(entry => entry.Table == this).Select(entry => entry.Id).ToArray()
            : Array.Empty<int>();

        /// <summary>Says that the receiver has read a payload that taught these ids, or will before any later one.</summary>
        public void Acknowledge(ReadOnlySpan<int> ids)
        {
            foreach (int id in ids)
            {
                if (id < _ids.Count)
                {
                    _acknowledged.Add(id);
                }
            }
        }

        private bool TryAdd(string text, out int id)
        {
            id = _ids.Count;
            int size = Utf8.SizeOf(text);
            if (id == _maxEntries || size > _room)
            {
                return false;
            }
            _ids.Add(text, id);
            _room -= size;
            return true;
        }
    }

    /// <summary>The reading end of a learned table. It learns in any order, and never holds more than its limits.</summary>
    public sealed class StringReceiver
    {
        private readonly int _maxEntries;
        private readonly Dictionary<int, string> _texts = new();
        private readonly Dictionary<string, int> _ids = new();
        private int _room;

        /// <summary>Makes an empty table.</summary>
        public StringReceiver(TableLimits limits = default)
        {
            _maxEntries = limits.MaxEntries;
            _room = limits.MaxBytes;
        }

        /// <summary>Reads what <see cref="StringSender.Write"/> wrote. An id alone allocates nothing.</summary>
        public string Read(ref Parser parser)
        {
            if (parser.ReadBool())
            {
                return _texts.TryGetValue(parser.ReadIndex(_maxEntries), out string? text)
                    ? text
                    : throw new DuskException(ErrorCode.Missing, "the string table was never taught this id");
            }
            return parser.ReadBool()
                ? Learn(parser.ReadIndex(_maxEntries), parser.ReadString())
                : StringTable.ReadUnlisted(ref parser, _ids);
        }

        private string Learn(int id, string text)
        {
            if (_texts.TryGetValue(id, out string? known))
            {
                return known == text ? known : throw new DuskException(ErrorCode.Syntax, "the string table has other text for this id");
            }
            int size = Utf8.SizeOf(text);
            if (size > _room)
            {
                throw new DuskException(ErrorCode.TooLarge, "the string table has no room for the entry");
            }
            if (!_ids.TryAdd(text, id))
            {
                throw new DuskException(ErrorCode.Syntax, "the string table has another id for this text");
            }
            _texts.Add(id, text);
            _room -= size;
            return text;
        }
    }
}

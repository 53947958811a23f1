namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Numerics;

    /// <summary>For generated code: takes the parts of an entity, in the order of its cells.</summary>
    public ref struct CellWriter
    {
        private readonly Cell[] _cells;
        private readonly Span<CellValue> _values;
        private int _next;

        internal CellWriter(Cell[] cells, Span<CellValue> values)
        {
            _cells = cells;
            _values = values;
            _next = 1;
        }

        private readonly Cell Next => _cells[_next];

        /// <summary>Writes a bool.</summary>
        public void WriteBool(bool value) => Put(value ? 1UL : 0UL);

        /// <summary>Writes an integer. A ulong comes as the long with the same bits.</summary>
        public void WriteInteger(long value) => Put(Next.FromInteger(value));

        /// <summary>Writes a float.</summary>
        public void WriteFloat(float value) => WriteDouble(value);

        /// <summary>Writes a double.</summary>
        public void WriteDouble(double value) => Put(Next.FromNumber(value));

        /// <summary>Writes a rotation.</summary>
        public void WriteQuaternion(Quaternion value) => Put(Rotation.Pack(value));

        /// <summary>Writes text.</summary>
        public void WriteString(string text)
        {
            Ranges.CheckLength(Utf8.SizeOf(text), Next.MaxLength);
            _values[_next++] = new CellValue(text);
        }

        /// <summary>Writes bytes.</summary>
        public void WriteBytes(ByteString bytes)
        {
            if (Next.Form == CellForm.Fixed)
            {
                Ranges.CheckExactLength(bytes.Length, Next.MaxLength);
            }
            Ranges.CheckLength(bytes.Length, Next.MaxLength);
            if (_values[_next].Bytes != bytes)
            {
                _values[_next] = new CellValue(bytes.ToArray());
            }
            _next++;
        }

        /// <summary>Writes whether an optional part is there. If it is, write it next.</summary>
        public void WritePresence(bool present)
        {
            int end = _next + 1 + Next.Governs;
            WriteBool(present);
            if (!present)
            {
                PutDefaults(end);
            }
        }

        /// <summary>Writes a repeated part.</summary>
        public void WriteRepeated<T>(List<T> all, WriteCellsAction<T> writeElement)
        {
            int end = _next + 1 + Next.Governs;
            Put((ulong)Ranges.CheckLength(all.Count, (int)Next.Top));
            foreach (T element in all)
            {
                writeElement(ref this, element);
            }
            PutDefaults(end);
        }

        private void Put(ulong n) => _values[_next++] = new CellValue(n);

        private void PutDefaults(int end)
        {
            for (; _next < end; _next++)
            {
                _values[_next] = Next.Initial;
            }
        }
    }
}

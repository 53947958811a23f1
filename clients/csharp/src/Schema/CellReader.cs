namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Numerics;

    /// <summary>Reads the next part of an entity as a <typeparamref name="T"/>.</summary>
    public delegate T ReadCellsFunc<T>(ref CellReader cells);

    /// <summary>Says what a cell shows on its way from one value to another. That may fall between its steps.</summary>
    internal interface IBlend
    {
        long Integer(int index, long start);

        double Number(int index, double start);

        Quaternion Turn(int index, Quaternion start);
    }

    /// <summary>For generated code: gives the parts of an entity, in the order of its cells.</summary>
    public ref struct CellReader
    {
        private readonly Cell[] _cells;
        private readonly ReadOnlySpan<CellValue> _values;
        private readonly IBlend? _blend;
        private int _next;

        internal CellReader(Cell[] cells, ReadOnlySpan<CellValue> values, Pool pool, IBlend? blend)
        {
            _cells = cells;
            _values = values;
            _blend = blend;
            _next = 1;
            Pool = pool;
        }

        /// <summary>Where objects come from.</summary>
        public Pool Pool { get; }

        /// <summary>Reads a bool.</summary>
        public bool ReadBool() => Take().N == 1;

        /// <summary>Reads an integer. A ulong comes as the long with the same bits.</summary>
        public long ReadInteger()
        {
            long value = _cells[_next].Min + (long)Take().N;
            return _blend?.Integer(_next - 1, value) ?? value;
        }

        /// <summary>Reads a float.</summary>
        public float ReadFloat() => (float)ReadDouble();

        /// <summary>Reads a double.</summary>
        public double ReadDouble()
        {
            double value = _cells[_next].ToNumber(Take().N);
            return _blend?.Number(_next - 1, value) ?? value;
        }

        /// <summary>Reads a rotation.</summary>
        public Quaternion ReadQuaternion()
        {
            Quaternion value = Rotation.Unpack((uint)Take().N);
            return _blend?.Turn(_next - 1, value) ?? value;
        }

        /// <summary>Reads text.</summary>
        public string ReadString() => Take().Text;

        /// <summary>Reads bytes.</summary>
        public ByteString ReadBytes() => Take().Bytes;

        /// <summary>Reports whether an optional part is there. If it isn't, its cells are passed over.</summary>
        public bool ReadPresence()
        {
            int governs = _cells[_next].Governs;
            bool present = ReadBool();
            _next += present ? 0 : governs;
            return present;
        }

        /// <summary>Reads a repeated part.</summary>
        public List<T> ReadRepeated<T>(ReadCellsFunc<T> readElement)
        {
            int end = _next + 1 + _cells[_next].Governs;
            int count = (int)Take().N;
            List<T> all = Pool.TakeList<T>(count);
            while (all.Count < count)
            {
                all.Add(readElement(ref this));
            }
            _next = end;
            return all;
        }

        private CellValue Take() => _values[_next++];
    }
}

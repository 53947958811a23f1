namespace DuskMsg
{
    using System;
    using System.Collections.Generic;

    /// <summary>Who may do something to an entity.</summary>
    public enum Access
    {
        /// <summary>The authority alone.</summary>
        Authority,
        /// <summary>Its owner too.</summary>
        Owner,
        /// <summary>Any client too.</summary>
        Anyone,
    }

    /// <summary>How a field moves between updates.</summary>
    public enum Interpolation
    {
        /// <summary>It jumps.</summary>
        None,
        /// <summary>Evenly.</summary>
        Linear,
        /// <summary>Evenly, the short way round its range.</summary>
        Angle,
    }

    /// <summary>Sets every field of an entity from its cells.</summary>
    public delegate void ReadCellsAction<T>(ref CellReader cells, T entity);

    /// <summary>Puts every field of an entity into its cells.</summary>
    public delegate void WriteCellsAction<T>(ref CellWriter cells, T entity);

    /// <summary>The owner, or a declared field of a kind.</summary>
    public sealed class KindField
    {
        /// <summary>For generated code.</summary>
        public KindField(string name, int first, int end, Access write, Interpolation interpolation)
        {
            Name = name;
            First = first;
            End = end;
            Write = write;
            Interpolation = interpolation;
        }

        /// <summary>Its name in the schema.</summary>
        internal string Name { get; }

        /// <summary>Its first cell.</summary>
        internal int First { get; }

        /// <summary>The cell after its last.</summary>
        internal int End { get; }

        /// <summary>Who may change it.</summary>
        internal Access Write { get; }

        /// <summary>How it moves between updates.</summary>
        internal Interpolation Interpolation { get; }
    }

    /// <summary>A kind of entity, as a mirror sees it: a row of cells. Field 0 and cell 0 are the owner.</summary>
    public abstract partial class KindType
    {
        private protected KindType(byte number, string label, Access create, Access destroy, KindField[] fields, Cell[] cells, uint[] sums)
        {
            Number = number;
            Label = label;
            Create = create;
            Destroy = destroy;
            Fields = fields;
            Cells = cells;
            Sums = sums;
            Initial = Array.ConvertAll(cells, cell => cell.Initial);
        }

        /// <summary>Its number in the schema.</summary>
        internal byte Number { get; }

        /// <summary>Its name in the schema.</summary>
        public string Label { get; }

        /// <summary>Who may create one.</summary>
        internal Access Create { get; }

        /// <summary>Who may destroy one.</summary>
        internal Access Destroy { get; }

        /// <summary>The owner, and then the declared fields.</summary>
        internal IReadOnlyList<KindField> Fields { get; }

        internal Cell[] Cells { get; }

        /// <summary>Sums[n] is the checksum of the first n declared fields.</summary>
        internal uint[] Sums { get; }

        /// <summary>The default of each cell.</summary>
        internal CellValue[] Initial { get; }

        /// <inheritdoc/>
        public override string ToString() => Label;
    }

    /// <summary>A kind of entity, whose declared fields make a <typeparamref name="T"/>.</summary>
    public sealed partial class KindType<T> : KindType
        where T : class
    {
        private readonly Func<T> _make;
        private readonly ReadCellsAction<T> _read;
        private readonly WriteCellsAction<T> _write;

        /// <summary>For generated code.</summary>
        public KindType(
            byte number,
            string label,
            Access create,
            Access destroy,
            KindField[] fields,
            Cell[] cells,
            uint[] sums,
            Func<T> make,
            ReadCellsAction<T> read,
            WriteCellsAction<T> write)
            : base(number, label, create, destroy, fields, cells, sums)
        {
            _make = make;
            _read = read;
            _write = write;
        }

        /// <summary>Returns an entity with the schema's defaults.</summary>
        internal T New() => _make();

        /// <summary>Sets every field of an entity. With a pool, its objects and lists are valid until that is next used.</summary>
        internal void FromCells(ReadOnlySpan<CellValue> values, T entity, Pool? pool = null, IBlend? blend = null)
        {
            var cells = new CellReader(Cells, values, Pool.Renewed(pool), blend);
            _read(ref cells, entity);
        }

        /// <summary>Sets every cell but the owner. A number outside its range becomes the nearest one inside.</summary>
        /// <remarks>Bytes are copied, unless the cell has the same already. If it throws, some cells have been set.</remarks>
        internal void ToCells(T entity, Span<CellValue> values)
        {
            var cells = new CellWriter(Cells, values);
            _write(ref cells, entity);
        }
    }
}

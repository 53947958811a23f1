namespace DuskMsg
{
    using System.Collections.Generic;

    /// <summary>The value of a notify, which has none.</summary>
    public readonly struct Notify
    {
    }

    /// <summary>The entity variant of a <typeparamref name="T"/>: the value, and the id of what it is about.</summary>
    public readonly struct About<T>
    {
        /// <summary>Pairs an id and a value.</summary>
        public About(long id, T value)
        {
            Id = id;
            Value = value;
        }

        /// <summary>What the message is about.</summary>
        public long Id { get; }

        /// <summary>What it says.</summary>
        public T Value { get; }
    }

    /// <summary>A rectangle of tiles, in layers.</summary>
    public sealed class TileMap
    {
        private const int MaxEmptyLayers = 16;

        /// <summary>The column of its corner.</summary>
        public short X { get; set; }

        /// <summary>The row of its corner.</summary>
        public short Y { get; set; }

        /// <summary>The number of columns.</summary>
        public short Width { get; set; }

        /// <summary>The number of rows.</summary>
        public short Height { get; set; }

        /// <summary>The layer that entities stand on.</summary>
        public short Ground { get; set; }

        /// <summary>The number of layers.</summary>
        public short Layers { get; set; }

        /// <summary>Row by row, and layer after layer.</summary>
        public List<short> Tiles { get; set; } = new();

        /// <summary>Returns why a map can't have these dimensions, or null if it can.</summary>
        internal static string? FlawOf(short width, short height, short layers)
        {
            if (width < 0 || height < 0 || layers < 0)
            {
                return "a map's width, height or layer count is negative";
            }
            if (width * height == 0 && layers > MaxEmptyLayers)
            {
                return $"a map with no area has at most {MaxEmptyLayers} layers";
            }
            return null;
        }

        /// <summary>Returns the number of tiles that the dimensions make, and throws if they are invalid.</summary>
        internal long CheckedTileCount() => FlawOf(Width, Height, Layers) is string flaw
            ? throw new DuskException(ErrorCode.BadCount, flaw)
            : (long)Width * Height * Layers;
    }

    /// <summary>Something that comes into view.</summary>
    public struct EntityUpdate
    {
        private string? _name;

        /// <summary>Which entity it is.</summary>
        public long Id { get; set; }

        /// <summary>The second copy of the id, which the format carries, if it differs.</summary>
        public long? Id2 { get; set; }

        /// <summary>What it is called.</summary>
        public string Name { readonly get => _name ?? ""; set => _name = value; }

        /// <summary>What sort of thing it is.</summary>
        public sbyte Kind { get; set; }

        /// <summary>Its column.</summary>
        public short X { get; set; }

        /// <summary>Its row.</summary>
        public short Y { get; set; }

        /// <summary>The picture to draw.</summary>
        public short Image { get; set; }

        /// <summary>The frame of that picture.</summary>
        public short Step { get; set; }
    }

    /// <summary>One row of a transaction.</summary>
    public readonly struct TransactionItem
    {
        /// <summary>Makes a row.</summary>
        public TransactionItem(string name, int count, int cost, string units)
        {
            Name = name;
            Count = count;
            Cost = cost;
            Units = units;
        }

        /// <summary>What is traded.</summary>
        public string Name { get; }

        /// <summary>How many.</summary>
        public int Count { get; }

        /// <summary>The price.</summary>
        public int Cost { get; }

        /// <summary>The currency of the price.</summary>
        public string Units { get; }
    }
}

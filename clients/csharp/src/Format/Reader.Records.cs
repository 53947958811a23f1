namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using static System.Buffers.Binary.BinaryPrimitives;

    // DuskZ's three containers that have parts of their own.
    public ref partial struct Reader
    {
        /// <summary>Reads a map.</summary>
        public TileMap ReadTileMap()
        {
            Expect(ContainerType.Map);
            TileMap map = Pool.TakeTileMap();
            map.X = ReadShortPart();
            map.Y = ReadShortPart();
            map.Width = ReadShortPart();
            map.Height = ReadShortPart();
            map.Ground = ReadShortPart();
            map.Layers = ReadShortPart();
            ReadOnlySpan<byte> tiles = Take((int)Math.Min(2 * map.CheckedTileCount(), int.MaxValue));
            map.Tiles = Pool.TakeList<short>(tiles.Length / 2);
            for (int at = 0; at < tiles.Length; at += 2)
            {
                map.Tiles.Add(ReadInt16BigEndian(tiles[at..]));
            }
            return map;
        }

        /// <summary>Reads an entity-update.</summary>
        public EntityUpdate ReadEntityUpdate()
        {
            ExpectId();
            Expect(ContainerType.EntityUpdate);
            long id = ReadInt64BigEndian(_bytes[(Current + Layout.HeaderSize)..]);
            long id2 = ReadInt64BigEndian(Take(Layout.IdSize));
            return new EntityUpdate
            {
                Id = id,
                Id2 = id2 == id ? null : id2,
                Name = ReadStr(),
                Kind = (sbyte)Take(1)[0],
                X = ReadShortPart(),
                Y = ReadShortPart(),
                Image = ReadShortPart(),
                Step = ReadShortPart(),
            };
        }

        /// <summary>Reads a transaction.</summary>
        public List<TransactionItem> ReadTransaction(int maxCount = int.MaxValue)
        {
            Expect(ContainerType.Transaction);
            int rows = Ranges.CheckLength(ReadCount(Layout.MaxItems), maxCount);
            List<TransactionItem> items = TakeList<TransactionItem>(rows);
            while (items.Count < rows)
            {
                string name = ReadStr();
                ReadOnlySpan<byte> numbers = Take(8);
                items.Add(new TransactionItem(name, ReadInt32BigEndian(numbers), ReadInt32BigEndian(numbers[4..]), ReadStr()));
            }
            return items;
        }

        private short ReadShortPart() => ReadInt16BigEndian(Take(2));
    }
}

namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using static System.Buffers.Binary.BinaryPrimitives;

    // DuskZ's three containers that have parts of their own.
    public sealed partial class Writer
    {
        /// <summary>Writes a map.</summary>
        public void WriteTileMap(byte name, TileMap map)
        {
            Begin(ContainerType.Map, name, 0);
            if (TileMap.FlawOf(map.Width, map.Height, map.Layers) is string flaw)
            {
                throw Refuse(ErrorCode.BadCount, flaw);
            }
            long count = map.CheckedTileCount();
            if (map.Tiles.Count != count)
            {
                throw Refuse(ErrorCode.BadCount, $"{map.Tiles.Count} tiles, but width, height and layers make {count}");
            }
            PutShorts(stackalloc[] { map.X, map.Y, map.Width, map.Height, map.Ground, map.Layers });
            foreach (short tile in map.Tiles)
            {
                WriteInt16BigEndian(Reserve(2), tile);
            }
        }

        /// <summary>Writes an entity-update.</summary>
        public void WriteEntityUpdate(byte name, EntityUpdate update)
        {
            WriteInt64BigEndian(About(update.Id).Begin(ContainerType.EntityUpdate, name, Layout.IdSize), update.Id2 ?? update.Id);
            PutStr(update.Name);
            Reserve(1)[0] = (byte)update.Kind;
            PutShorts(stackalloc[] { update.X, update.Y, update.Image, update.Step });
        }

        /// <summary>Writes a transaction.</summary>
        public void WriteTransaction(byte name, IReadOnlyList<TransactionItem> items, int maxCount = int.MaxValue)
        {
            PutCount(Begin(ContainerType.Transaction, name, 2), items.Count, Layout.MaxItems);
            CheckLength(items.Count, maxCount);
            for (int i = 0; i < items.Count; i++)
            {
                TransactionItem item = items[i];
                PutStr(item.Name);
                Span<byte> numbers = Reserve(8);
                WriteInt32BigEndian(numbers, item.Count);
                WriteInt32BigEndian(numbers[4..], item.Cost);
                PutStr(item.Units);
            }
        }

        private static EntityUpdate WithId(EntityUpdate update, long id)
        {
            update.Id = id;
            update.Id2 = null;
            return update;
        }

        private void PutShorts(ReadOnlySpan<short> values)
        {
            foreach (short value in values)
            {
                WriteInt16BigEndian(Reserve(2), value);
            }
        }
    }
}

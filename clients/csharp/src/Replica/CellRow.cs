namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;

    /// <summary>An entity's cells at one moment. It has one owner at a time, who gives it back to its pool.</summary>
    internal sealed class CellRow
    {
        public CellRow(int length) => Cells = new CellValue[length];

        public CellValue[] Cells { get; private set; }

        /// <summary>In a timeline: the number of an update, or a tick.</summary>
        public long At { get; set; }

        /// <summary>In a timeline: the row before it.</summary>
        public CellRow? Older { get; set; }

        /// <summary>A peer is signed, as a session's id is, though its cell isn't.</summary>
        public long Owner => (long)Cells[0].N;

        public void SwapCells(CellRow other) => (Cells, other.Cells) = (other.Cells, Cells);
    }

    /// <summary>The spare rows of one kind. Once it has enough, the states of a game come and go with no garbage.</summary>
    internal sealed class CellRowPool
    {
        private readonly Stack<CellRow> _spare = new();

        public CellRow Copy(CellValue[] cells)
        {
            CellRow row = _spare.Count > 0 ? _spare.Pop() : new CellRow(cells.Length);
            Array.Copy(cells, row.Cells, cells.Length);
            return row;
        }

        /// <summary>Takes back a row, and all that are older.</summary>
        public void Return(CellRow? row)
        {
            while (row is not null)
            {
                _spare.Push(row);
                CellRow? older = row.Older;
                row.Older = null;
                row = older;
            }
        }

        public void Clear() => _spare.Clear();
    }

    /// <summary>The states of one entity, by update or by tick.</summary>
    internal sealed class CellTimeline
    {
        private readonly CellRowPool _pool;

        public CellTimeline(CellRowPool pool) => _pool = pool;

        public CellRow? Newest { get; private set; }

        /// <summary>Returns the last row that is no later than at, if there is one, and the row after that.</summary>
        public (CellRow? Row, CellRow? Next) Find(double at)
        {
            CellRow? next = null;
            CellRow? row = Newest;
            while (row is not null && row.At > at)
            {
                next = row;
                row = row.Older;
            }
            return (row, next);
        }

        /// <summary>Drops what Find can no longer return for at or later.</summary>
        public void DropBefore(long at)
        {
            if (Find(at).Row is CellRow oldest)
            {
                _pool.Return(oldest.Older);
                oldest.Older = null;
            }
        }

        /// <summary>Adds a copy of a state, or replaces the newest if that is of the same moment.</summary>
        public void Add(long at, CellValue[] cells)
        {
            if (Newest?.At == at)
            {
                Array.Copy(cells, Newest.Cells, cells.Length);
                return;
            }
            CellRow row = _pool.Copy(cells);
            row.At = at;
            row.Older = Newest;
            Newest = row;
        }

        public void Clear()
        {
            _pool.Return(Newest);
            Newest = null;
        }
    }
}

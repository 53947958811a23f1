namespace DuskMsg.Netcode
{
    using System;
    using System.Numerics;

    /// <summary>Moves the interpolated fields of one kind a share of the way from one sample to the next.</summary>
    internal sealed class CellBlender : IBlend
    {
        private readonly Cell[] _cells;
        private readonly KindField[] _fieldOf;
        private CellValue[] _from = Array.Empty<CellValue>();
        private CellValue[] _to = Array.Empty<CellValue>();
        private double _share;

        public CellBlender(KindType kind)
        {
            _cells = kind.Cells;
            _fieldOf = new KindField[kind.Cells.Length];
            foreach (KindField field in kind.Fields)
            {
                Array.Fill(_fieldOf, field, field.First, field.End - field.First);
            }
        }

        public CellBlender Between(CellRow from, CellRow to, double share)
        {
            _from = from.Cells;
            _to = to.Cells;
            _share = share;
            return this;
        }

        public long Integer(int index, long start)
        {
            if (!Moves(index))
            {
                return start;
            }
            // A decimal holds every N exactly, and a double doesn't.
            Cell cell = _cells[index];
            decimal turn = cell.Top + 1m;
            decimal way = (decimal)_to[index].N - _from[index].N;
            if (IsAngle(index) && 2 * Math.Abs(way) > turn)
            {
                way -= Math.Sign(way) * turn;
            }
            decimal lowest = cell.IsULong ? (ulong)cell.Min : (decimal)cell.Min;
            decimal n = Math.Round(lowest + _from[index].N + way * (decimal)_share, MidpointRounding.AwayFromZero) - lowest;
            return cell.Min + (long)(ulong)((n + turn) % turn);
        }

        public double Number(int index, double start)
        {
            if (!Moves(index))
            {
                return start;
            }
            Cell cell = _cells[index];
            double way = cell.ToNumber(_to[index].N) - start;
            if (!IsAngle(index))
            {
                return start + way * _share;
            }
            double turn = cell.High - cell.Low;
            double value = start + Math.IEEERemainder(way, turn) * _share;
            return cell.Low + (value - cell.Low + turn) % turn;
        }

        /// <summary>Turns at an even speed, by the shorter way.</summary>
        public Quaternion Turn(int index, Quaternion start) =>
            Moves(index) ? Quaternion.Slerp(start, Rotation.Unpack((uint)_to[index].N), (float)_share) : start;

        private bool IsAngle(int index) => _fieldOf[index].Interpolation == Interpolation.Angle;

        private bool Moves(int index)
        {
            KindField field = _fieldOf[index];
            bool vanishes = _cells[field.First].Form == CellForm.Presence && _to[field.First].N == 0;
            return field.Interpolation != Interpolation.None && _from[index].N != _to[index].N && !vanishes;
        }
    }
}

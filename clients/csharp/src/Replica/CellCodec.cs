namespace DuskMsg.Netcode
{
    using System.Collections.Generic;

    /// <summary>The bits of cells, selections and patches, as docs/wire/replication.md has them.</summary>
    /// <remarks>A mask has bit i set for field i.</remarks>
    internal static class CellCodec
    {
        public static bool Selects(ulong mask, int field) => ((mask >> field) & 1) == 1;

        /// <summary>Returns the mask of the declared fields in which two states differ.</summary>
        public static ulong Differences(KindType kind, CellValue[] a, CellValue[] b)
        {
            ulong mask = 0;
            for (int i = 1; i < kind.Fields.Count; i++)
            {
                for (int cell = kind.Fields[i].First; cell < kind.Fields[i].End; cell++)
                {
                    mask |= a[cell] == b[cell] ? 0 : 1UL << i;
                }
            }
            return mask;
        }

        /// <summary>Fills a list with the indices of the cells that values follow for.</summary>
        public static void ReadSelection(ref Parser parser, KindType kind, List<int> cells)
        {
            cells.Clear();
            int length = parser.ReadSmallUpTo(kind.Fields.Count);
            ulong mask = length == 0 ? 0 : (1UL << (length - 1)) | parser.ReadBits(length - 1);
            for (int i = 0; i < length; i++)
            {
                KindField field = kind.Fields[i];
                if (Selects(mask, i) && IsCompound(field))
                {
                    int next = field.First;
                    for (int left = parser.ReadSmallUpTo(field.End - field.First); left > 0; left--)
                    {
                        next += parser.ReadSmallUpTo(field.End - next - 1);
                        cells.Add(next++);
                    }
                }
                else if (Selects(mask, i))
                {
                    cells.Add(field.First);
                }
            }
        }

        public static CellValue ReadValue(ref Parser parser, Cell cell, StringReceiver strings)
        {
            switch (cell.Form)
            {
                case CellForm.Signed:
                    return WithinTop(cell, (ulong)(parser.ReadVarint() - cell.Min));
                case CellForm.Unsigned:
                    return WithinTop(cell, parser.ReadUvarint() - (ulong)cell.Min);
                case CellForm.String:
                    string text = strings.Read(ref parser);
                    Ranges.CheckLength(Utf8.SizeOf(text), cell.MaxLength);
                    return new CellValue(text);
                case CellForm.Bytes:
                    return new CellValue(parser.ReadBytes(cell.MaxLength).ToArray());
                case CellForm.Fixed:
                    return new CellValue(parser.ReadFixed(cell.MaxLength).ToArray());
                case CellForm.Quat:
                    ulong bits = parser.ReadBits(32);
                    _ = Rotation.Unpack((uint)bits); // throws unless it is a rotation
                    return new CellValue(bits);
                default:
                    return WithinTop(cell, parser.ReadBits(cell.Width));
            }
        }

        /// <summary>Reads a relative cell, which is sent as its place in -1, 1, -2, 2, … from the baseline.</summary>
        public static CellValue ReadDifference(ref Parser parser, Cell cell, CellValue baseline)
        {
            ulong quarter = Ranges.Check(parser.ReadSmall(), 0, ulong.MaxValue / 4);
            ulong place = Ranges.Check(4 * quarter + parser.ReadBits(2), 0, ulong.MaxValue - 1);
            return WithinTop(cell, baseline.N + (ulong)Bits.Unzigzag(place + 1));
        }

        /// <summary>Writes the fields of a mask whole.</summary>
        public static void WritePatch(Composer composer, KindType kind, ulong mask, CellValue[] state)
        {
            int length = Bits.Length(mask);
            composer.WriteSmall(kind.Number);
            composer.WriteSmall((ulong)length);
            if (length > 0)
            {
                composer.WriteBits(mask & Bits.Highest(length - 1), length - 1);
            }
            for (int i = 0; i < length; i++)
            {
                if (Selects(mask, i) && IsCompound(kind.Fields[i]))
                {
                    WriteSelectedCells(composer, kind, kind.Fields[i], state);
                }
            }
            for (int i = 0; i < length; i++)
            {
                KindField field = kind.Fields[i];
                for (int cell = field.First; cell < field.End && Selects(mask, i); cell++)
                {
                    if (!IsCompound(field) || state[cell] != kind.Initial[cell])
                    {
                        WriteValue(composer, kind.Cells[cell], state[cell]);
                    }
                }
            }
        }

        private static bool IsCompound(KindField field) => field.End - field.First != 1;

        private static CellValue WithinTop(Cell cell, ulong n) => new(Ranges.Check(n, 0, cell.Top));

        /// <summary>Selects those cells of a compound field that don't have their defaults.</summary>
        private static void WriteSelectedCells(Composer composer, KindType kind, KindField field, CellValue[] state)
        {
            ulong count = 0;
            for (int cell = field.First; cell < field.End; cell++)
            {
                count += state[cell] == kind.Initial[cell] ? 0UL : 1UL;
            }
            composer.WriteSmall(count);
            int next = field.First;
            for (int cell = field.First; cell < field.End; cell++)
            {
                if (state[cell] != kind.Initial[cell])
                {
                    composer.WriteSmall((ulong)(cell - next));
                    next = cell + 1;
                }
            }
        }

        private static void WriteValue(Composer composer, Cell cell, CellValue value)
        {
            switch (cell.Form)
            {
                case CellForm.Signed:
                    composer.WriteVarint(cell.Min + (long)value.N);
                    break;
                case CellForm.Unsigned:
                    composer.WriteUvarint((ulong)cell.Min + value.N);
                    break;
                case CellForm.String:
                    composer.WriteString(value.Text);
                    break;
                case CellForm.Bytes:
                    composer.WriteBytes(value.Bytes.Span);
                    break;
                case CellForm.Fixed:
                    composer.WriteRaw(value.Bytes.Span);
                    break;
                default:
                    composer.WriteBits(value.N, cell.Width);
                    break;
            }
        }
    }
}

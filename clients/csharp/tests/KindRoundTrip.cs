using System;
using System.Linq;
using System.Reflection;

namespace DuskMsg.Tests
{
    /// <summary>Holds each kind's generated code to this: cells that become an entity come back as they were.</summary>
    internal static class KindRoundTrip
    {
        public static void Run(Protocol protocol)
        {
            MethodInfo generic = typeof(KindRoundTrip).GetMethod(nameof(RunKind), BindingFlags.NonPublic | BindingFlags.Static)!;
            foreach (KindType kind in protocol.Kinds)
            {
                generic.MakeGenericMethod(kind.GetType().GenericTypeArguments).Invoke(null, new object[] { kind });
            }
        }

        private static void RunKind<T>(KindType<T> kind)
            where T : class
        {
            var random = new Random(kind.Number);
            var pool = new Pool();
            T entity = kind.New();
            CellValue[] back = kind.Initial.ToArray();
            for (int round = 0; round < 50; round++)
            {
                CellValue[] cells = RandomCells(kind, random);
                kind.FromCells(cells, entity, pool);
                kind.ToCells(entity, back);
                Check.Sequence(cells.Select(cell => cell.N), back.Select(cell => cell.N), kind.Label);
                Check.Sequence(cells, back, kind.Label);
            }
        }

        /// <summary>Varies the integers and the parts. The cells of a part that is absent keep their defaults.</summary>
        private static CellValue[] RandomCells(KindType kind, Random random)
        {
            CellValue[] values = kind.Initial.ToArray();
            bool[] isAbsent = new bool[values.Length];
            for (int i = 1; i < values.Length; i++)
            {
                Cell cell = kind.Cells[i];
                if (isAbsent[i] || cell.Form is > CellForm.Unsigned and not (CellForm.Time or CellForm.Presence or CellForm.Count))
                {
                    continue;
                }
                ulong n = random.Next(3) == 0 ? cell.Top : Math.Min((ulong)random.Next(4), cell.Top);
                values[i] = new CellValue(n);
                if (cell.Governs > 0)
                {
                    int present = cell.Governs / (int)cell.Top * (int)n;
                    Array.Fill(isAbsent, true, i + 1 + present, cell.Governs - present);
                }
            }
            return values;
        }
    }
}

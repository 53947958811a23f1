namespace DuskMsg.Netcode
{
    using System;

    /// <summary>What one end knows of a kind: its leading declared fields, and their checksum. A vocabulary is a row of these.</summary>
    internal readonly struct KindTerm
    {
        private const int MaxKinds = 256;

        /// <summary>Describes the declared fields of a kind, up to so many.</summary>
        public KindTerm(KindType kind, int maxFields = int.MaxValue)
        {
            Kind = kind.Number;
            Fields = Math.Min(maxFields, kind.Fields.Count - 1);
            Sum = kind.Sums[Fields];
        }

        private KindTerm(ref Parser parser)
        {
            Kind = (byte)parser.ReadBits(8);
            Fields = (int)parser.ReadBits(6);
            Sum = (uint)parser.ReadBits(32);
        }

        public byte Kind { get; }

        public int Fields { get; }

        public uint Sum { get; }

        public static KindTerm[] ReadVocabulary(ref Parser parser)
        {
            var terms = new KindTerm[parser.ReadSmallUpTo(MaxKinds)];
            for (int i = 0; i < terms.Length; i++)
            {
                terms[i] = new KindTerm(ref parser);
            }
            return terms;
        }

        public static void WriteVocabulary(Composer composer, KindTerm[] terms)
        {
            composer.WriteSmall((ulong)terms.Length);
            foreach (KindTerm term in terms)
            {
                composer.WriteBits(term.Kind, 8);
                composer.WriteBits((ulong)term.Fields, 6);
                composer.WriteBits(term.Sum, 32);
            }
        }
    }
}

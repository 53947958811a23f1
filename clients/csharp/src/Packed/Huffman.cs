namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>A canonical Huffman code for the symbols from 0 up to some number. It is safe across threads.</summary>
    /// <remarks>
    /// A symbol that was never seen takes an escape code and then its number. The escape counts as one more symbol,
    /// after the last.
    /// </remarks>
    public sealed class Huffman
    {
        private const int MaxSymbols = 4096;
        private const int LengthBits = 5;
        private const int MaxLength = 31;

        private readonly int[] _lengths; // of each symbol's code, or 0 if it has none, and last the escape's
        private readonly ulong[] _codes;
        private readonly Dictionary<ulong, int> _symbols = new(); // by a 1, and then the bits of the code

        private Huffman(int[] lengths)
        {
            _lengths = lengths;
            _codes = new ulong[lengths.Length];
            ulong marked = 1;
            for (int length = 1; length <= MaxLength; length++)
            {
                marked *= 2;
                for (int symbol = 0; symbol < lengths.Length; symbol++)
                {
                    if (lengths[symbol] == length)
                    {
                        _codes[symbol] = marked & Bits.Highest(length);
                        _symbols.Add(marked++, symbol);
                    }
                }
            }
            if (_symbols.Count == 0)
            {
                _symbols.Add(1, Escape); // nothing was seen, so the escape needs no bits
            }
        }

        private int Escape => _lengths.Length - 1;

        /// <summary>Returns the shortest code for 2 to 4,096 symbols with these counts. It is the one that Go makes.</summary>
        public static Huffman FromCounts(IReadOnlyList<ulong> counts)
        {
            CheckSymbolCount(counts.Count);
            var leaves = counts.Select((weight, symbol) => (Weight: weight, Symbol: symbol))
                .Where(leaf => leaf.Weight > 0)
                .OrderBy(leaf => leaf.Weight)
                .ToList();
            if (leaves.Count < counts.Count)
            {
                leaves.Insert(0, (0, counts.Count));
            }

            // Scaling down keeps the sums within 64 bits, and then flattens a tree that is too deep.
            for (int shift = Math.Max(0, Bits.Length(counts.Max()) + Bits.Length(MaxSymbols) - 64); ; shift++)
            {
                IEnumerable<Node> scaled = leaves.Select(leaf =>
                    new Node(leaf.Weight == 0 ? 0 : Math.Max(leaf.Weight >> shift, 1), new[] { leaf.Symbol }));
                int[] lengths = Depths(new Queue<Node>(scaled), counts.Count + 1);
                if (lengths.Max() <= MaxLength)
                {
                    return new Huffman(lengths);
                }
            }
        }

        /// <summary>Reads what <see cref="WriteCode"/> wrote.</summary>
        public static Huffman ReadCode(ref Parser parser)
        {
            int count = parser.ReadIndex(MaxSymbols) + 1;
            CheckSymbolCount(count);
            int seen = parser.ReadIndex(count + 1);
            int[] lengths = new int[count + 1];
            long unused = 1L << MaxLength; // in codes of the greatest length
            int next = 0;
            for (int i = 0; i < seen; i++)
            {
                int symbol = next + parser.ReadSmallUpTo(count - next - 1);
                lengths[symbol] = (int)Ranges.Check(parser.ReadBits(LengthBits), 1, MaxLength);
                unused -= 1L << (MaxLength - lengths[symbol]);
                next = symbol + 1;
            }
            int escapeLength = unused > 0 ? MaxLength + 1 - Bits.Length((ulong)unused) : 0;
            if (unused != (seen == count ? 0 : 1L << (MaxLength - escapeLength)))
            {
                throw new DuskException(ErrorCode.Syntax, "the lengths are not those of a Huffman code");
            }
            lengths[count] = escapeLength;
            return new Huffman(lengths);
        }

        /// <summary>Writes the code itself, in about a byte for each symbol that was seen.</summary>
        public void WriteCode(Composer composer)
        {
            int[] seen = Enumerable.Range(0, Escape).Where(symbol => _lengths[symbol] > 0).ToArray();
            composer.WriteIndex(Escape - 1, MaxSymbols);
            composer.WriteIndex(seen.Length, Escape + 1);
            int next = 0;
            foreach (int symbol in seen)
            {
                composer.WriteSmall((ulong)(symbol - next));
                composer.WriteBits((ulong)_lengths[symbol], LengthBits);
                next = symbol + 1;
            }
        }

        /// <summary>Writes a symbol.</summary>
        public void Write(Composer composer, int symbol)
        {
            int coded = _lengths[Ranges.Check(symbol, 0L, Escape - 1)] > 0 ? symbol : Escape;
            composer.WriteBits(_codes[coded], _lengths[coded]);
            if (coded == Escape)
            {
                composer.WriteIndex(symbol, Escape);
            }
        }

        /// <summary>Reads a symbol.</summary>
        public int Read(ref Parser parser)
        {
            ulong marked = 1;
            int symbol;
            while (!_symbols.TryGetValue(marked, out symbol))
            {
                marked = 2 * marked + parser.ReadBits(1);
            }
            if (symbol != Escape)
            {
                return symbol;
            }
            int escaped = parser.ReadIndex(Escape);
            return _lengths[escaped] == 0 ? escaped : throw new DuskException(ErrorCode.Syntax, "the symbol is escaped, but has a code");
        }

        private static void CheckSymbolCount(int count)
        {
            if (count is < 2 or > MaxSymbols)
            {
                throw new DuskException(ErrorCode.BadCount, $"a Huffman code has from 2 to {MaxSymbols} symbols");
            }
        }

        /// <summary>Returns each symbol's depth in the Huffman tree of leaves, which rise in weight and are used up.</summary>
        /// <remarks>
        /// The two lightest nodes are joined until one is left. Joined nodes rise in weight too, so two queues do for a heap.
        /// </remarks>
        private static int[] Depths(Queue<Node> leaves, int symbolCount)
        {
            var joined = new Queue<Node>();
            Node TakeLightest()
            {
                bool isLeaf = leaves.Count > 0 && (joined.Count == 0 || leaves.Peek().Weight <= joined.Peek().Weight);
                return isLeaf ? leaves.Dequeue() : joined.Dequeue();
            }

            int[] depths = new int[symbolCount];
            while (leaves.Count + joined.Count > 1)
            {
                Node first = TakeLightest();
                Node second = TakeLightest();
                int[] symbols = first.Symbols.Concat(second.Symbols).ToArray();
                foreach (int symbol in symbols)
                {
                    depths[symbol]++;
                }
                joined.Enqueue(new Node(first.Weight + second.Weight, symbols));
            }
            return depths;
        }

        private readonly struct Node
        {
            public Node(ulong weight, int[] symbols)
            {
                Weight = weight;
                Symbols = symbols;
            }

            public ulong Weight { get; }

            public int[] Symbols { get; }
        }
    }
}

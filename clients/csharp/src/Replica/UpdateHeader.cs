namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;

    /// <summary>All that comes before an update's operations. A mirror reads each into the same object.</summary>
    internal sealed class UpdateHeader
    {
        /// <summary>How far an update's base may be behind it.</summary>
        public const int Window = 64;
        public const int MaxSlots = 65_536;

        private const ulong MaxCount = (1UL << 53) - 1;
        private const int MaxLag = 255;
        private const int MaxSeeds = 8;
        private const ulong MinTickNanoseconds = 1_000_000;
        private const ulong MaxTickNanoseconds = 3_600_000_000_000;

        public StreamId Stream { get; private set; }

        public long Number { get; private set; }

        public long Base { get; private set; }

        public long Tick { get; private set; }

        /// <summary>All requests up to this one have taken effect.</summary>
        public long Applied { get; private set; }

        public int Lag { get; private set; }

        public bool IsSynced { get; private set; }

        public bool IsPartial { get; private set; }

        public List<(long Tick, ulong Seed)> Seeds { get; } = new(MaxSeeds);

        /// <summary>What an update says until the authority knows that one has arrived.</summary>
        public (uint Fingerprint, long Peer, Duration Interval)? Greeting { get; private set; }

        /// <summary>The authority's, in place of operations, if it lacks some of the mirror's kinds or fields.</summary>
        public KindTerm[]? Vocabulary { get; private set; }

        /// <summary>What the first operation starts with, which had to be read to tell it from a vocabulary.</summary>
        public int? FirstSlot { get; private set; }

        public void Read(ref Parser parser)
        {
            Stream = StreamId.Read(ref parser);
            Number = ReadCount(ref parser);
            if (Number == 0 || Stream.Serial == 0)
            {
                throw new DuskException(ErrorCode.OutOfRange, "updates and viewers count from 1");
            }
            Base = Number - 1 - parser.ReadSmallUpTo((int)Math.Min(Window, Number) - 1);
            Tick = ReadCount(ref parser);
            Applied = ReadCount(ref parser);
            Lag = parser.ReadSmallUpTo(MaxLag);
            IsSynced = parser.ReadBool();
            IsPartial = parser.ReadBool();
            ReadSeeds(ref parser);
            Greeting = Base == 0 ? ReadGreeting(ref parser) : null;
            FirstSlot = parser.AtEnd ? null : parser.ReadSmallUpTo(Base == 0 ? MaxSlots : MaxSlots - 1);
            Vocabulary = null;
            if (FirstSlot == MaxSlots)
            {
                FirstSlot = null;
                Vocabulary = KindTerm.ReadVocabulary(ref parser);
                parser.Close();
            }
        }

        private static long ReadCount(ref Parser parser) => (long)Ranges.Check(parser.ReadUvarint(), 0, MaxCount);

        private static (uint, long, Duration) ReadGreeting(ref Parser parser)
        {
            uint fingerprint = (uint)parser.ReadBits(32);
            long peer = (long)parser.ReadUvarint();
            ulong interval = Ranges.Check(parser.ReadUvarint(), MinTickNanoseconds, MaxTickNanoseconds);
            return (fingerprint, peer, new Duration((long)interval));
        }

        private void ReadSeeds(ref Parser parser)
        {
            Seeds.Clear();
            for (int left = parser.ReadSmallUpTo(MaxSeeds); left > 0; left--)
            {
                long tick = ReadCount(ref parser);
                if (Seeds.Count > 0 && tick <= Seeds[^1].Tick)
                {
                    throw new DuskException(ErrorCode.Syntax, "the seeds are not in rising order");
                }
                Seeds.Add((tick, parser.ReadBits(64)));
            }
        }
    }
}

namespace DuskMsg.Netcode
{
    /// <summary>The updates of one authority to one viewer, and the entity ids that its ends make.</summary>
    internal readonly struct StreamId
    {
        public const long MaxMirrorCount = (1 << SerialShift) - 1;

        private const int MaxEpoch = 32_767;
        private const int MaxSerial = (1 << 25) - 1;
        private const int EpochShift = 48;
        private const int SerialShift = 22;
        private const long MadeByMirror = 1L << 47;
        private const long MaxAuthorityCount = MadeByMirror - 1;

        private StreamId(int epoch, int serial)
        {
            Epoch = epoch;
            Serial = serial;
        }

        public int Epoch { get; }

        /// <summary>0 for the authority itself.</summary>
        public int Serial { get; }

        /// <summary>Is higher for a later stream.</summary>
        public long Rank => ((long)Epoch << 32) + Serial;

        private long MaxCount => Serial == 0 ? MaxAuthorityCount : MaxMirrorCount;

        public static StreamId Read(ref Parser parser) => new(parser.ReadSmallUpTo(MaxEpoch), parser.ReadSmallUpTo(MaxSerial));

        public static long ReadEntityId(ref Parser parser)
        {
            StreamId maker = Read(ref parser);
            return maker.EntityId((long)Ranges.Check(parser.ReadUvarint(), 1, (ulong)maker.MaxCount));
        }

        public static void WriteEntityId(Composer composer, long id)
        {
            int serial = (id & MadeByMirror) == 0 ? 0 : (int)(id >> SerialShift) & MaxSerial;
            var maker = new StreamId((int)(id >> EpochShift), serial);
            maker.Write(composer);
            composer.WriteUvarint((ulong)(id & maker.MaxCount));
        }

        public void Write(Composer composer)
        {
            composer.WriteSmall((ulong)Epoch);
            composer.WriteSmall((ulong)Serial);
        }

        public long EntityId(long count) => ((long)Epoch << EpochShift) + (Serial == 0 ? 0 : MadeByMirror + ((long)Serial << SerialShift)) + count;
    }
}

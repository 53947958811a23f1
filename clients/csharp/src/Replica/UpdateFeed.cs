namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;

    /// <summary>A mirror's end of one stream: which of its updates were applied, and what they said besides their entities.</summary>
    internal sealed class UpdateFeed
    {
        private readonly List<(long Tick, ulong Seed)> _seeds = new();
        private ulong _earlier; // bit i says that update Latest - 1 - i was applied
        private long _tick; // the highest so far
        private long _unchangedUntil; // an entity that no update has named is known to have stood still up to this tick
        private bool _wasPartial; // the latest update left something out

        /// <summary>Starts with an update of a stream that the mirror hasn't heard.</summary>
        public UpdateFeed(UpdateHeader header, uint ownFingerprint, Func<TimeSpan> clock, TimeSpan? delay)
        {
            var (fingerprint, peer, interval) = header.Greeting
                ?? throw new DuskException(ErrorCode.OutOfRange, $"update {header.Number} is of a stream whose start this mirror doesn't have");
            Stream = header.Stream;
            HasOtherSchema = fingerprint != ownFingerprint;
            Peer = peer;
            Interval = interval.ToTimeSpan();
            Clock = new TickClock(clock, interval, delay);
        }

        public StreamId Stream { get; }

        public bool HasOtherSchema { get; }

        /// <summary>The authority has another schema, and has yet to show that it knows the mirror's.</summary>
        public bool NeedsVocabulary => HasOtherSchema && Base == 0;

        /// <summary>What the two schemas have in common, if the authority's lacks some of the mirror's.</summary>
        public KindTerm[]? Shared { get; set; }

        public long Peer { get; }

        public TimeSpan Interval { get; }

        public TickClock Clock { get; }

        public Dictionary<int, Remote> Slots { get; } = new();

        public StringReceiver Strings { get; } = new();

        public bool IsSynced { get; private set; }

        public bool IsReportDue { get; set; }

        /// <summary>The number of the last update that was applied.</summary>
        public long Latest { get; private set; }

        /// <summary>Its base.</summary>
        public long Base { get; private set; }

        public ulong? SeedAt(long tick)
        {
            int index = _seeds.Count - 1;
            while (index >= 0 && _seeds[index].Tick > tick)
            {
                index--;
            }
            return index < 0 ? null : _seeds[index].Seed;
        }

        /// <summary>Throws unless the mirror has the baselines that an update needs.</summary>
        public void CheckBase(UpdateHeader header)
        {
            long behind = Latest - header.Base;
            bool wasApplied = header.Base == 0 || behind == 0 || (behind is > 0 and <= UpdateHeader.Window && ((_earlier >> (int)(behind - 1)) & 1) == 1);
            if (header.Base < Base || !wasApplied)
            {
                throw new DuskException(ErrorCode.OutOfRange, $"update {header.Number} is based on {header.Base}, which this mirror doesn't have");
            }
        }

        /// <summary>Makes an update the latest. Record its entities' new states, and then call EndUpdate.</summary>
        public void BeginUpdate(UpdateHeader header)
        {
            long gap = header.Number - Latest;
            if (!_wasPartial)
            {
                // An authority is silent only while nothing changes.
                _unchangedUntil = Math.Max(_unchangedUntil, header.Tick - gap);
            }
            ulong withLatest = (_earlier << 1) | (Latest > 0 ? 1UL : 0UL);
            _earlier = gap <= UpdateHeader.Window ? withLatest << (int)(gap - 1) : 0;
            Latest = header.Number;
            Base = header.Base;
            _tick = Math.Max(_tick, header.Tick);
            Clock.Observe(header.Tick, header.Lag);
            if (header.Seeds.Count > 0)
            {
                _seeds.Clear();
                _seeds.AddRange(header.Seeds);
            }
        }

        /// <summary>Adds to an entity's history the state that the latest update has for it.</summary>
        public void Record(Remote entity, CellValue[] state)
        {
            entity.Baselines.DropBefore(Base);
            entity.Baselines.Add(Latest, state);
            // Something that sets off after standing still does so in the last tick, not over all the time since it was heard of.
            if (entity.Samples.Newest?.At < _unchangedUntil)
            {
                entity.Samples.Add(_unchangedUntil, entity.State.Cells);
            }
            entity.Samples.DropBefore(_tick - Clock.Reach);
            entity.Samples.Add(_tick, state);
        }

        public void EndUpdate(UpdateHeader header)
        {
            IsSynced |= header.IsSynced;
            _wasPartial = header.IsPartial;
            if (!header.IsPartial)
            {
                _unchangedUntil = _tick;
            }
        }

        /// <summary>Writes the start of a report, which says what has been applied.</summary>
        public void WriteAcknowledgement(Composer composer)
        {
            int span = (int)Math.Max(Latest - Base - 1, 0);
            Stream.Write(composer);
            composer.WriteUvarint((ulong)Latest);
            composer.WriteSmall((ulong)span);
            composer.WriteBits(_earlier & Bits.Highest(span), span);
        }
    }
}

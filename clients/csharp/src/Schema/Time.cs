namespace DuskMsg
{
    using System;

    /// <summary>A schema's duration. It counts nanoseconds, which a <see cref="TimeSpan"/> would round.</summary>
    public readonly struct Duration : IEquatable<Duration>
    {
        internal const long NanosecondsPerTick = 100;

        /// <summary>Makes a duration.</summary>
        public Duration(long nanoseconds) => Nanoseconds = nanoseconds;

        /// <summary>Its length.</summary>
        public long Nanoseconds { get; }

        /// <summary>Converts a span of up to 292 years, and throws <see cref="OverflowException"/> for a longer one.</summary>
        public static implicit operator Duration(TimeSpan span) => new(checked(span.Ticks * NanosecondsPerTick));

        /// <summary>Compares lengths.</summary>
        public static bool operator ==(Duration left, Duration right) => left.Equals(right);

        /// <summary>Compares lengths.</summary>
        public static bool operator !=(Duration left, Duration right) => !left.Equals(right);

        /// <summary>Returns it without what is less than a tick.</summary>
        public TimeSpan ToTimeSpan() => new(Nanoseconds / NanosecondsPerTick);

        /// <inheritdoc/>
        public bool Equals(Duration other) => Nanoseconds == other.Nanoseconds;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Duration other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Nanoseconds.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => ToTimeSpan().ToString();
    }

    /// <summary>A schema's time, from 1678 to 2262. The default value is no time, as Go's zero time is.</summary>
    public readonly struct Timestamp : IEquatable<Timestamp>
    {
        private readonly long _sinceNone;

        /// <summary>Makes a time. The lowest long stands for none.</summary>
        public Timestamp(long nanoseconds) => _sinceNone = nanoseconds ^ long.MinValue;

        /// <summary>The nanoseconds since 1970 began in UTC, or the lowest long for no time.</summary>
        public long Nanoseconds => _sinceNone ^ long.MinValue;

        /// <summary>Converts a time, and throws <see cref="OverflowException"/> for one that is out of reach.</summary>
        public static implicit operator Timestamp(DateTimeOffset time) => new(((Duration)(time - DateTimeOffset.UnixEpoch)).Nanoseconds);

        /// <summary>Compares instants.</summary>
        public static bool operator ==(Timestamp left, Timestamp right) => left.Equals(right);

        /// <summary>Compares instants.</summary>
        public static bool operator !=(Timestamp left, Timestamp right) => !left.Equals(right);

        /// <summary>Returns it in UTC without what is less than a tick, or null for no time.</summary>
        public DateTimeOffset? ToDateTimeOffset() =>
            _sinceNone == 0 ? null : DateTimeOffset.UnixEpoch + new Duration(Nanoseconds).ToTimeSpan();

        /// <inheritdoc/>
        public bool Equals(Timestamp other) => _sinceNone == other._sinceNone;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Timestamp other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => _sinceNone.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => ToDateTimeOffset()?.ToString("O") ?? "no time";
    }
}

namespace DuskMsg.Netcode
{
    using System;

    /// <summary>Estimates the authority's tick from the updates as they arrive.</summary>
    /// <remarks>
    /// The estimate is the tick of an update that would arrive at this moment, and between updates it advances by the
    /// local time. Each update corrects a tenth of the error, so that jitter averages out. An error of over a second,
    /// and over two ticks, resets the clock instead.
    /// </remarks>
    internal sealed class TickClock
    {
        /// <summary>In ticks. It hides the loss of two updates.</summary>
        private const double DefaultDelay = 3;

        private readonly Func<TimeSpan> _local;
        private readonly double _ticksPerSecond;
        private readonly double _delay;
        private TimeSpan? _observedAt;
        private double _tick;
        private int _lag;

        // The latest answers, since neither runs backward.
        private double _now;
        private double _shown;

        public TickClock(Func<TimeSpan> local, Duration interval, TimeSpan? delay)
        {
            _local = local;
            _ticksPerSecond = 1e9 / interval.Nanoseconds;
            _delay = delay?.TotalSeconds * _ticksPerSecond ?? DefaultDelay;
        }

        /// <summary>How many ticks before the latest update an entity keeps samples for.</summary>
        public int Reach => (int)Math.Min(_delay, 1000) + 8;

        public double Now() => _now = Math.Max(_now, Estimate(_local()) + _lag / 2.0);

        public double Shown() => _shown = Math.Max(_shown, Estimate(_local()) - _delay);

        public void Observe(long tick, int lag)
        {
            TimeSpan local = _local();
            double estimate = Estimate(local);
            double miss = tick - estimate;
            if (_observedAt is null || Math.Abs(miss) > Math.Max(_ticksPerSecond, 2))
            {
                _tick = tick;
                _now = 0;
                _shown = 0;
            }
            else
            {
                _tick = estimate + miss / 10;
            }
            _observedAt = local;
            _lag = lag;
        }

        private double Estimate(TimeSpan local) => _observedAt is TimeSpan then ? _tick + (local - then).TotalSeconds * _ticksPerSecond : 0;
    }
}

namespace DuskMsg.Netcode
{
    using System;

    /// <summary>Gives waits that double, each drawn from the upper half of its limit.</summary>
    internal sealed class Backoff
    {
        // Mono's default seed is the uptime, which clients that start together would share.
        private readonly Random _random = new(Guid.NewGuid().GetHashCode());
        private readonly long _most;
        private long _limit;

        public Backoff(TimeSpan first, TimeSpan most)
        {
            _most = most.Ticks;
            _limit = Math.Min(first.Ticks, _most);
        }

        public TimeSpan Next()
        {
            var wait = new TimeSpan((long)(_limit * (1 + _random.NextDouble()) / 2));
            _limit = Math.Min(2 * _limit, _most);
            return wait;
        }
    }
}

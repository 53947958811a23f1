namespace DuskMsg.Netcode
{
    using System;

    /// <summary>Gives a mirror a client's updates, and sends its reports about once a tick.</summary>
    internal sealed class MirrorReporter
    {
        /// <summary>Keeps a client within a server's default rate, however fast the authority ticks.</summary>
        private static readonly TimeSpan MinInterval = TimeSpan.FromMilliseconds(17);

        private readonly Client _client;
        private readonly Mirror _mirror;
        private readonly Writer _writer = new();
        private TimeSpan _dueAt = TimeSpan.MinValue;

        public MirrorReporter(Client client, Mirror mirror)
        {
            _client = client;
            _mirror = mirror;
            client.OnName(WireNames.MSG_UPDATE, mirror.Receive);
            client.SessionBegan += BeginSession;
            client.RoomChanged += mirror.Reset;
            client.Polled += FlushIfTime;
        }

        public void Flush()
        {
            _writer.Clear();
            if (_client.Session is not { IsAway: false } session || !_mirror.TryWriteReport(_writer))
            {
                return;
            }
            session.Send(_writer.Written, unreliable: true);

            // A report that had to wait for a frame doesn't put off the next.
            TimeSpan now = _client.Now;
            TimeSpan interval = _mirror.Interval > MinInterval ? _mirror.Interval : MinInterval;
            bool isOnSchedule = now >= _dueAt && now < _dueAt + interval;
            _dueAt = (isOnSchedule ? _dueAt : now) + interval;
        }

        private void FlushIfTime()
        {
            if (_client.Now >= _dueAt)
            {
                Flush();
            }
        }

        private void BeginSession()
        {
            // A server that has restarted numbers its streams from 1 again, and the mirror would take them for old ones.
            if (_mirror.Interval > TimeSpan.Zero)
            {
                _mirror.Reset();
            }
        }
    }
}

namespace DuskMsg.Netcode
{
    using System;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>Times the round trip of one connection, and finds a server that has vanished.</summary>
    /// <remarks>
    /// A game may not poll for a long time, as while it loads a level, so silence alone never ends a connection. Only a
    /// probe that was really sent does, when nothing at all has come since.
    /// </remarks>
    internal sealed class Pulse
    {
        private static readonly TimeSpan ProbeInterval = TimeSpan.FromSeconds(2);

        private readonly Connection _connection;
        private readonly ClientOptions _options;
        private int _probes;
        private TimeSpan _probedAt;
        private TimeSpan _heardAt;
        private bool _isUnanswered; // nothing has come since the last probe
        private bool _isBusy; // something other than a probe or an echo has

        public Pulse(Connection connection, ClientOptions options)
        {
            _connection = connection;
            _options = options;
            _heardAt = options.Clock();
            Probe();
        }

        public TimeSpan RoundTrip { get; private set; }

        /// <summary>Takes note of any message.</summary>
        public void Hear(Message message)
        {
            _heardAt = _options.Clock();
            _isUnanswered = false;
            _isBusy |= message.Name is not (MSG_PROBE or MSG_ECHO);
            if (message.Name == MSG_ECHO && message.AsInt() == _probes)
            {
                TimeSpan sample = _heardAt - _probedAt;
                RoundTrip = RoundTrip == TimeSpan.Zero ? sample : RoundTrip + (sample - RoundTrip) / 8;
            }
        }

        /// <summary>Probes if it is time, and throws if the server is gone.</summary>
        public void Poll()
        {
            TimeSpan now = _options.Clock();
            TimeSpan silence = now - _heardAt;
            if (!_isUnanswered)
            {
                if (silence >= _options.PingAfter || (_isBusy && now - _probedAt >= ProbeInterval))
                {
                    Probe();
                }
            }
            else if (now - _probedAt >= _options.PingTimeout && silence - _options.PingTimeout >= _options.PingAfter)
            {
                throw new SessionException(SessionError.Timeout, $"the server didn't answer within {_options.PingTimeout}");
            }
        }

        private void Probe()
        {
            _probes++;
            _probedAt = _options.Clock();
            _isUnanswered = true;
            _isBusy = false;
            _connection.Draft().WriteInt(MSG_PROBE, _probes);
            _connection.SendDraft();
        }
    }
}

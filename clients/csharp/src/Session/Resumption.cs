namespace DuskMsg.Netcode
{
    using System;

    /// <summary>Dials until the server gives a session its seat back.</summary>
    internal sealed class Resumption : IDisposable
    {
        private static readonly TimeSpan ReplyTimeout = TimeSpan.FromSeconds(5);

        /// <summary>Short, since a player is waiting and the seat won't.</summary>
        private static readonly TimeSpan MaxBackoff = TimeSpan.FromSeconds(2);

        /// <summary>A connection that has lasted this long is dialled again with no wait.</summary>
        private static readonly TimeSpan SettleTime = TimeSpan.FromSeconds(1);

        private readonly Client _client;
        private readonly KeptSeat _seat;
        private readonly long _received;
        private readonly TimeSpan _lostAt;
        private readonly Backoff _waits;
        private TimeSpan _dialAt;
        private Connection? _connection;

        public Resumption(Client client, KeptSeat seat, long received)
        {
            ClientOptions options = client.Options;
            _client = client;
            _seat = seat;
            _received = received;
            _lostAt = client.Now;
            _waits = new Backoff(options.MinBackoff, options.MaxBackoff < MaxBackoff ? options.MaxBackoff : MaxBackoff);
            _dialAt = _lostAt - seat.ConnectedAt < SettleTime ? _lostAt + _waits.Next() : _lostAt;
        }

        /// <summary>Returns the new connection once there is one, and throws if the session is over.</summary>
        public Connection? Poll()
        {
            try
            {
                return PollAttempt();
            }
            catch (SessionException error) when (SessionException.IsBreak(error))
            {
                _connection?.Dispose();
                _connection = null;
                // The time is checked after an attempt. A game may wake late, and the seat is the server's to deny.
                if (_client.Now - _lostAt >= _seat.Keep)
                {
                    throw new SessionException(SessionError.SeatLost, $"no way back within {_seat.Keep}", error);
                }
                _dialAt = _client.Now + _waits.Next();
                return null;
            }
        }

        /// <summary>Gives up the seat, which the server may just have handed back.</summary>
        public void Quit() => _connection?.Quit();

        /// <summary>Hangs up. Don't call it once Poll has returned the connection.</summary>
        public void Dispose() => _connection?.Dispose();

        private Connection? PollAttempt()
        {
            TimeSpan now = _client.Now;
            if (_connection is null)
            {
                if (now >= _dialAt)
                {
                    _dialAt = now;
                    _connection = new Connection(_seat.Address, _client.Options);
                    _seat.Claim(_connection, _received);
                }
                return null;
            }
            _connection.Fill();
            if (_connection.TryReadReply(out Message reply))
            {
                _seat.Accept(reply, _connection);
                return _connection;
            }
            return now - _dialAt < ReplyTimeout
                ? null
                : throw new SessionException(SessionError.Timeout, $"no reply to the resume within {ReplyTimeout}");
        }
    }
}

namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>Lets a session outlive its connection.</summary>
    /// <remarks>
    /// Messages carry no numbers. Each end counts what a connection has brought it, and from that count, a receipt, the
    /// other end knows which of the messages that it keeps came through.
    /// </remarks>
    internal sealed class KeptSeat
    {
        /// <summary>A transport has no other.</summary>
        private const byte Lane = 0;

        /// <summary>The number of a message that no connection has taken yet.</summary>
        private const long Unsent = long.MaxValue;

        private static readonly TimeSpan AskInterval = TimeSpan.FromSeconds(1);

        private readonly Client _client;
        private readonly string _player;
        private readonly string[] _features;
        private readonly string _token;

        // The reliable messages that no receipt has covered, oldest first.
        private readonly Queue<(int Size, long Number)> _kept = new();
        private readonly ByteQueue _keptBytes = new();
        private long _forgotten; // the number of the last one for which there was no room

        private long _bytesSinceAsk;
        private TimeSpan _askedAt;
        private int _openAsks;
        private int _attempts;
        private int _lastGoodAttempt;

        private KeptSeat(Client client, LoginAttempt login, string token, TimeSpan keep)
        {
            _client = client;
            _player = login.Player;
            _features = login.Features;
            _token = token;
            _askedAt = client.Now;
            Address = login.Address;
            Keep = keep < client.Options.Keep ? keep : client.Options.Keep;
            ConnectedAt = client.Now;
        }

        public Uri Address { get; }

        /// <summary>For how long after a loss it is worth dialling.</summary>
        public TimeSpan Keep { get; }

        public TimeSpan ConnectedAt { get; private set; }

        /// <summary>Returns the seat that a welcome gives, if it gives one.</summary>
        public static KeptSeat? Granted(Client client, LoginAttempt login, Message welcome)
        {
            if (!welcome.TryGetField(FIELD_AUTH_SEAT, out Message grant))
            {
                return null;
            }
            string token = grant.StringAt(FIELD_SEAT_TOKEN);
            TimeSpan keep = grant.MillisecondsAt(FIELD_SEAT_KEEP);
            return token.Length > 0 && keep > TimeSpan.Zero ? new KeptSeat(client, login, token, keep) : null;
        }

        /// <summary>Sends a reliable message, if there is a connection, and keeps it.</summary>
        public void Send(ReadOnlySpan<byte> wire, Connection? connection)
        {
            _keptBytes.Add(wire);
            _kept.Enqueue((wire.Length, connection?.Send(wire) ?? Unsent));
            _bytesSinceAsk += wire.Length;
            while (_keptBytes.Length > _client.Options.Buffer)
            {
                _forgotten = DropOldest();
            }
            if (connection is not null && _bytesSinceAsk >= _client.Options.Buffer / 4)
            {
                AskForReceipt(connection);
            }
        }

        public void Poll(Connection connection)
        {
            if (_kept.Count > 0 && _client.Now - _askedAt >= AskInterval)
            {
                AskForReceipt(connection);
            }
        }

        /// <summary>Takes a MSG_SESSION_CONTROL.</summary>
        public void Receive(Message control, Connection connection)
        {
            if (_openAsks > 0 && control.TryGetField(FIELD_CONTROL_RECEIVED, out Message receipt))
            {
                _openAsks--;
                Release(receipt.LongAt(Lane));
            }
            if (control.Has(FIELD_CONTROL_ASK))
            {
                Writer writer = connection.Draft();
                writer.BeginList(MSG_SESSION_CONTROL);
                WriteReceipt(writer, FIELD_CONTROL_RECEIVED, connection.Received);
                writer.EndList();
                connection.SendDraft();
            }
        }

        /// <summary>Starts on the way back, after a connection that brought this many messages.</summary>
        public Resumption Resume(long received) => new(_client, this, received);

        /// <summary>Asks for the seat on a new connection.</summary>
        public void Claim(Connection connection, long received)
        {
            Writer writer = connection.Draft();
            AuthMessages.BeginRequest(writer, _client, _player, "", _features);
            writer.BeginList(FIELD_AUTH_SEAT);
            writer.WriteString(FIELD_SEAT_TOKEN, _token);
            WriteReceipt(writer, FIELD_SEAT_RECEIVED, received);
            writer.WriteInt(FIELD_SEAT_CONNECTION, _lastGoodAttempt);
            writer.WriteInt(FIELD_SEAT_ATTEMPT, ++_attempts);
            writer.EndList();
            writer.EndList();
            connection.SendDraft();
        }

        /// <summary>Sends again what the server lacks, or throws why the reply to a claim doesn't let the session go on.</summary>
        public void Accept(Message reply, Connection connection)
        {
            if (AuthMessages.ReadRefusal(reply) is SessionException refusal)
            {
                bool notNow = (refusal as RefusalException)?.RetryAfter > TimeSpan.Zero;
                throw reply.Has(FIELD_AUTH_ENDED)
                    ? refusal
                    : new SessionException(notNow ? SessionError.Lost : SessionError.SeatLost, "the server refused the resume", refusal);
            }
            if (!reply.TryGetField(FIELD_AUTH_SEAT, out Message seat) || !seat.TryGetField(FIELD_SEAT_RECEIVED, out Message receipt))
            {
                throw Abandon(connection, "the server took the resume for a new login");
            }
            if (receipt.LongAt(Lane) < _forgotten)
            {
                throw Abandon(connection, "more was sent than the buffer holds");
            }

            Release(receipt.LongAt(Lane));
            int start = 0;
            for (int left = _kept.Count; left > 0; left--)
            {
                int size = _kept.Dequeue().Size;
                _kept.Enqueue((size, connection.Send(_keptBytes.Bytes.Slice(start, size))));
                start += size;
            }
            _forgotten = 0;
            _openAsks = 0;
            _lastGoodAttempt = _attempts;
            ConnectedAt = _askedAt = _client.Now;
        }

        private static SessionException Abandon(Connection connection, string cause)
        {
            connection.SendNotify(MSG_QUIT);
            return new SessionException(SessionError.SeatLost, cause);
        }

        private static void WriteReceipt(Writer writer, byte name, long count)
        {
            writer.BeginList(name);
            writer.WriteLong(Lane, count);
            writer.EndList();
        }

        private void AskForReceipt(Connection connection)
        {
            _bytesSinceAsk = 0;
            _askedAt = _client.Now;
            _openAsks++;
            Writer writer = connection.Draft();
            writer.BeginList(MSG_SESSION_CONTROL);
            writer.WriteNotify(FIELD_CONTROL_ASK);
            writer.EndList();
            connection.SendDraft();
        }

        private void Release(long count)
        {
            while (_kept.Count > 0 && _kept.Peek().Number <= count)
            {
                DropOldest();
            }
        }

        /// <summary>Returns its number.</summary>
        private long DropOldest()
        {
            var (size, number) = _kept.Dequeue();
            _keptBytes.Drop(size);
            return number;
        }
    }
}

namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>One login's stay on a server, through any number of resumes.</summary>
    public sealed class Session
    {
        private readonly Client _client;
        private readonly string[] _features;
        private readonly KeptSeat? _seat;
        private readonly Phrasebook? _phrases;
        private readonly OpenQueries _queries;

        // Only one of these two is set, and neither after the end.
        private Connection? _connection;
        private Resumption? _resumption;

        private Pulse? _pulse;
        private Exception? _farewell; // why the server is about to quit

        internal Session(Client client, LoginAttempt login, Message welcome, Connection connection)
        {
            Id = welcome.Field(FIELD_AUTH_RESULT).Id ?? -1;
            Version = welcome.IntAt(FIELD_AUTH_VERSION);
            Fields = ApplicationFields(welcome);
            Calls = new PendingCalls(client, this);
            _client = client;
            _queries = new OpenQueries(client);
            _features = login.Features.Intersect(welcome.StringsAt(FIELD_AUTH_FEATURES)).ToArray();
            _seat = Has("resume") ? KeptSeat.Granted(client, login, welcome) : null;
            _phrases = Has("phrases") ? client.Options.Phrases?.Learn(welcome) : null;
            Attach(connection);
        }

        /// <summary>The player's, as the server gave it.</summary>
        public long Id { get; }

        /// <summary>The server's.</summary>
        public int Version { get; }

        /// <summary>The application's own fields of the welcome, with names from 32 up.</summary>
        public IReadOnlyList<StoredMessage> Fields { get; }

        /// <summary>The connection is lost, and the session is trying to get back to its seat.</summary>
        public bool IsAway => _resumption is not null;

        /// <summary>The round trip: smoothed, with the wait for a Poll in it. It is zero until it has been measured.</summary>
        public TimeSpan Rtt => _pulse?.RoundTrip ?? TimeSpan.Zero;

        /// <summary>Why it ended, or null if it hasn't.</summary>
        public Exception? Cause { get; private set; }

        /// <summary>This end has sent more than a session does by itself.</summary>
        internal bool HasSpoken { get; private set; }

        internal PendingCalls Calls { get; }

        /// <summary>Reports whether both ends offered a feature.</summary>
        public bool Has(string feature) => Array.IndexOf(_features, feature) >= 0;

        internal bool Send(ReadOnlySpan<byte> wire, bool unreliable = false)
        {
            if (Cause is not null || (unreliable && (_connection?.IsCongested ?? true)))
            {
                return false;
            }
            HasSpoken = true;
            if (_seat is not null && !unreliable)
            {
                _seat.Send(wire, _connection);
            }
            else
            {
                _connection?.Send(wire);
            }
            return true;
        }

        internal void Quit(Exception cause)
        {
            _connection?.Quit();
            _resumption?.Quit();
            Finish(cause);
        }

        internal void Poll()
        {
            if (_resumption is not null)
            {
                PollResumption(_resumption);
            }
            if (_connection is not null)
            {
                PollConnection(_connection);
            }
            if (Cause is null)
            {
                _queries.Poll(this);
                Calls.Poll();
            }
        }

        /// <summary>Handles a message of the game's, which came bare or in an envelope.</summary>
        internal void Deliver(Message sent)
        {
            if (Cause is not null)
            {
                return;
            }
            try
            {
                Message message = _phrases is null ? sent : _phrases.Expand(sent, _client.Handlers);
                if (message.Name == MSG_QUERY)
                {
                    _queries.Ask(message);
                }
                else if (!Calls.TryAnswer(message))
                {
                    _client.Handlers.Dispatch(message);
                }
            }
            catch (DuskException error)
            {
                _client.Options.OnError(error);
            }
        }

        private static List<StoredMessage> ApplicationFields(Message welcome)
        {
            var fields = new List<StoredMessage>();
            foreach (Message field in welcome.Fields)
            {
                if (field.Name >= FirstApplicationField)
                {
                    fields.Add(field.Store());
                }
            }
            return fields;
        }

        private void Attach(Connection connection)
        {
            _connection = connection;
            _pulse = Has("echo") ? new Pulse(connection, _client.Options) : null;
        }

        private void PollResumption(Resumption resumption)
        {
            Connection? connection;
            try
            {
                connection = resumption.Poll();
            }
            catch (Exception error)
            {
                Finish(error);
                return;
            }
            if (connection is not null && Cause is null)
            {
                _resumption = null;
                Attach(connection);
                _client.AnnounceBack();
            }
        }

        private void PollConnection(Connection connection)
        {
            try
            {
                connection.Fill();
                while (Cause is null && connection.TryRead(out Message message))
                {
                    Receive(message, connection);
                }
                if (Cause is null)
                {
                    _seat?.Poll(connection);
                    _pulse?.Poll();
                }
            }
            catch (Exception error)
            {
                Lose(connection, error);
            }
        }

        private void Receive(Message message, Connection connection)
        {
            try
            {
                _pulse?.Hear(message);
                switch (message.Name)
                {
                    case MSG_AUTH:
                        _farewell = AuthMessages.ReadRefusal(message);
                        break;
                    case MSG_QUIT:
                        Finish(_farewell ?? new SessionException(SessionError.Quit, "the server quit"));
                        break;
                    case MSG_PING:
                        connection.SendNotify(MSG_PING);
                        break;
                    case MSG_PROBE:
                        connection.Draft().Write(MSG_ECHO, message);
                        connection.SendDraft();
                        break;
                    case MSG_ECHO:
                        break;
                    case MSG_SESSION_CONTROL:
                        _seat?.Receive(message, connection);
                        break;
                    default:
                        Deliver(message);
                        break;
                }
            }
            catch (DuskException error)
            {
                _client.Options.OnError(error);
            }
        }

        private void Lose(Connection lost, Exception cause)
        {
            if (_seat is null || _farewell is not null || !SessionException.IsBreak(cause))
            {
                Finish(_farewell ?? cause);
                return;
            }
            lost.Dispose();
            _connection = null;
            _resumption = _seat.Resume(lost.Received);
            _client.AnnounceAway(cause);
        }

        private void Finish(Exception cause)
        {
            if (Cause is not null)
            {
                return;
            }
            Cause = cause;
            _connection?.Dispose();
            _connection = null;
            _resumption?.Dispose();
            _resumption = null;
            _client.Later(_queries.WithdrawAll);
            _client.Later(() => Calls.FailAll(cause));
            _client.AnnounceEnd(cause);
        }
    }
}

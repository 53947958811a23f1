namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using System.Threading.Tasks;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>One connection's login, which answers questions for as long as the server has any.</summary>
    internal sealed class LoginAttempt : IDisposable
    {
        private const int MaxRounds = 100;

        private readonly Client _client;
        private readonly Task<(string Player, string Pass)> _credentials;
        private readonly byte[]? _ticket;
        private readonly AnswerSheet _sheet = new();
        private Connection? _connection;
        private Interview? _interview;
        private int _rounds;
        private byte[] _request = Array.Empty<byte>();
        private TimeSpan _sentAt;
        private RefusalException? _failure; // the last reply, if the same request would only get it again

        /// <summary>With a ticket, the server gets none of the application's fields, and no answers.</summary>
        public LoginAttempt(Client client, Uri address, Task<(string Player, string Pass)> credentials, byte[]? ticket)
        {
            _client = client;
            _credentials = credentials;
            _ticket = ticket;
            Address = address;
            Features = client.Features();
        }

        public Uri Address { get; }

        /// <summary>Those that were offered.</summary>
        public string[] Features { get; }

        public string Player { get; private set; } = "";

        public bool WasAnswered { get; private set; }

        private ClientOptions Options => _client.Options;

        /// <summary>Returns the session once there is one, and throws if there will be none.</summary>
        public Session? Poll()
        {
            if (_connection is null)
            {
                if (_credentials.IsCompleted)
                {
                    Player = TakeCredentials().Player;
                    _connection = Dial();
                    SendRequest(_connection);
                }
                return null;
            }

            _connection.Fill();
            while (_connection.TryReadReply(out Message reply))
            {
                WasAnswered = true;
                EndInterview();
                if (IsWelcome(reply))
                {
                    var session = new Session(_client, this, reply, _connection);
                    _connection = null;
                    return session;
                }
            }
            if (_interview is { IsDone: true })
            {
                if (!_interview.TryFill(_sheet))
                {
                    throw new SessionException(SessionError.Answer, "the player declined the login's questions");
                }
                EndInterview();
                SendRequest(_connection);
            }
            else if (_interview is null && _client.Now - _sentAt >= Options.LoginTimeout)
            {
                throw new SessionException(SessionError.Timeout, $"no reply to the login within {Options.LoginTimeout}");
            }
            return null;
        }

        /// <summary>Is Dispose for when the server may have let the player in.</summary>
        public void Quit()
        {
            _connection?.Quit();
            Dispose();
        }

        /// <summary>Hangs up, unless a session has taken the connection.</summary>
        public void Dispose()
        {
            _connection?.Dispose();
            EndInterview();
        }

        private (string Player, string Pass) TakeCredentials()
        {
            try
            {
                return _credentials.GetAwaiter().GetResult();
            }
            catch (Exception error) when (error is not RefusalException)
            {
                throw new SessionException(SessionError.Credentials, $"no credentials: {error.Message}", error);
            }
        }

        private Connection Dial()
        {
            try
            {
                return new Connection(Address, Options);
            }
            catch (ArgumentException error) when (_ticket is not null)
            {
                throw new SessionException(SessionError.BadRedirect, $"can't follow a redirect: {error.Message}", error);
            }
        }

        private void SendRequest(Connection connection)
        {
            Writer writer = connection.Draft();
            AuthMessages.BeginRequest(writer, _client, Player, _credentials.Result.Pass, Features);
            _sheet.Write(writer, FIELD_AUTH_NEWPLAYER, FIELD_AUTH_SECRETS);
            if (Options.Keep > TimeSpan.Zero)
            {
                writer.WriteString(FIELD_AUTH_INSTANCE, _client.Instance);
            }
            if (_ticket is null)
            {
                foreach (StoredMessage field in Options.Fields)
                {
                    writer.Write(field.View);
                }
            }
            else if (_ticket.Length > 0)
            {
                writer.WriteBytes(FIELD_AUTH_TICKET, _ticket);
            }
            writer.EndList();

            if (_failure is not null && writer.Written.SequenceEqual(_request))
            {
                throw _failure;
            }
            _request = writer.Written.ToArray();
            _sentAt = _client.Now;
            connection.SendDraft();
        }

        /// <summary>Returns false if the reply has questions, which it puts to the player. It throws a refusal.</summary>
        private bool IsWelcome(Message reply)
        {
            SessionException? refusal = AuthMessages.ReadRefusal(reply);
            int version = reply.IntAt(FIELD_AUTH_VERSION);
            _failure = refusal is RefusalException { Result: not AUTH_LOGIN_INCOMPLETE } failure ? failure : null;

            // The original server sends its questions with a failure too, though no answer would help.
            var questions = new List<Question>();
            if (refusal is RefusalException && (_failure is null || version > 0) && reply.TryGetField(FIELD_AUTH_NEWPLAYER, out Message list))
            {
                questions = Question.ReadAll(list);
            }
            if (refusal is not null && questions.Count == 0)
            {
                throw refusal;
            }
            if (version < Options.MinVersion)
            {
                throw new SessionException(SessionError.Version, $"the server is version {version}; want {Options.MinVersion} or later");
            }
            if (refusal is null)
            {
                return true;
            }
            if (Options.Answer is null || _ticket is not null)
            {
                throw refusal;
            }
            if (++_rounds == MaxRounds)
            {
                throw new SessionException(SessionError.Limit, $"the server has asked questions {MaxRounds} times");
            }
            _interview = new Interview(Options.Answer, questions);
            return false;
        }

        private void EndInterview()
        {
            if (_interview is not null)
            {
                _client.Later(_interview.Dispose);
                _interview = null;
            }
        }
    }
}

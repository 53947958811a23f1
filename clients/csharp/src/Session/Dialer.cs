namespace DuskMsg.Netcode
{
    using System;
    using System.Threading.Tasks;

    /// <summary>Keeps a client logged in, from Connect until it quits or gives up.</summary>
    /// <remarks>
    /// It starts at one of the addresses that the game gave, and goes on for as long as redirects lead on. When a login
    /// or a session fails in a way that may pass, it waits, and starts again.
    /// </remarks>
    internal sealed class Dialer : IDisposable
    {
        /// <summary>How long a session must last for a redirect to start a new count of hops.</summary>
        private static readonly TimeSpan SettleTime = TimeSpan.FromSeconds(1);

        private readonly Client _client;
        private readonly Uri[] _firstAddresses;
        private int _first;
        private Backoff _waits;
        private bool _hasReached; // some server has answered, so the addresses are worth trying again
        private TimeSpan? _lasted; // the last session since the first address, if there was one

        // The next login, or the one that made the session.
        private Uri _address;
        private byte[]? _ticket;
        private int _hops;
        private TimeSpan _dialAt = TimeSpan.MinValue;
        private string _player = "";

        private LoginAttempt? _login;
        private TimeSpan _joinedAt;
        private bool _hasQuit;

        public Dialer(Client client, Uri[] addresses)
        {
            _client = client;
            _firstAddresses = addresses;
            _address = addresses[0];
            _waits = new Backoff(Options.MinBackoff, Options.MaxBackoff);
        }

        public Session? Session { get; private set; }

        /// <summary>It has been disposed, or has given up.</summary>
        public bool IsStopped { get; private set; }

        private ClientOptions Options => _client.Options;

        public void Poll()
        {
            if (!IsStopped && Session is null && _client.Now >= _dialAt)
            {
                PollLogin();
            }
            Session?.Poll();
            if (!IsStopped && Session?.Cause is Exception cause)
            {
                AfterSession(Session, cause);
            }
        }

        public void Dispose()
        {
            IsStopped = true;
            _hasQuit = true;
            _login?.Quit();
            Session?.Quit(new SessionException(SessionError.Closed, "this end quit"));
        }

        private void PollLogin()
        {
            Exception? failure = null;
            try
            {
                _login ??= new LoginAttempt(_client, _address, Credentials(), _ticket);
                Session = IsStopped ? null : _login.Poll();
                _player = _login.Player;
            }
            catch (Exception error)
            {
                failure = error;
            }
            _hasReached |= _login is { WasAnswered: true };

            if (IsStopped)
            {
                Dispose(); // the game quit from a callback, and the login may have gone a step further since
            }
            else if (failure is not null)
            {
                EndLogin(failure);
                GoOn(failure);
            }
            else if (Session is not null)
            {
                _login = null;
                _joinedAt = _client.Now;
                _client.Begin(Session);
            }
        }

        private void EndLogin(Exception failure)
        {
            if (failure is SessionException { Code: SessionError.Refused or SessionError.Redirected or SessionError.Quit })
            {
                _login?.Dispose();
            }
            else
            {
                _login?.Quit();
            }
            _login = null;
        }

        private Task<(string Player, string Pass)> Credentials()
        {
            if (_ticket is not null)
            {
                return Task.FromResult((_player, ""));
            }
            try
            {
                return Options.Credentials?.Invoke() ?? Task.FromResult((Options.Player, Options.Pass));
            }
            catch (Exception error)
            {
                return Task.FromException<(string, string)>(error);
            }
        }

        private void AfterSession(Session session, Exception cause)
        {
            Session = null;
            _lasted = _client.Now - _joinedAt;
            if (_lasted >= SettleTime)
            {
                _hops = 0;
            }
            else if (session.HasSpoken && 2 * _hops > Options.Redirects)
            {
                // A player who hurries from room to room has short sessions too, but speaks in each. Near the limit
                // such a one waits until the session counts as settled, and so is never stopped.
                _hops = 0;
                _dialAt = _joinedAt + SettleTime;
            }
            GoOn(cause);
        }

        /// <summary>Decides what comes after a failed login, or the end of a session.</summary>
        private void GoOn(Exception cause)
        {
            TimeSpan retryAfter = (cause as RefusalException)?.RetryAfter ?? TimeSpan.Zero;
            bool mayPass = retryAfter > TimeSpan.Zero
                || SessionException.IsBreak(cause)
                || cause is SessionException { Code: SessionError.SeatLost or SessionError.Credentials };
            if (cause is RedirectException redirect)
            {
                Follow(redirect);
            }
            else if (mayPass && (_hasReached ? Options.Redial : _first + 1 < _firstAddresses.Length))
            {
                StartAgain(cause, retryAfter);
            }
            else
            {
                GiveUp(cause);
            }
        }

        private void Follow(RedirectException redirect)
        {
            if (_hops >= Options.Redirects)
            {
                GiveUp(new SessionException(SessionError.BadRedirect, $"more than {Options.Redirects} redirects in a row"));
            }
            else if (!Uri.TryCreate(redirect.Address, UriKind.Absolute, out Uri? next) || (ServerAddress.Encrypts(_address) && !ServerAddress.Encrypts(next)))
            {
                GiveUp(new SessionException(SessionError.BadRedirect, $"no way from {_address.Scheme} to {Printable.Quote(redirect.Address)}"));
            }
            else
            {
                _address = next;
                _ticket = redirect.Ticket;
                _hops++;
            }
        }

        private void StartAgain(Exception cause, TimeSpan retryAfter)
        {
            if (_lasted is null)
            {
                _first = (_first + 1) % _firstAddresses.Length;
            }
            else if (_lasted >= Options.MaxBackoff)
            {
                _waits = new Backoff(Options.MinBackoff, Options.MaxBackoff);
            }
            TimeSpan wait = _waits.Next() + retryAfter;
            _lasted = null;
            _address = _firstAddresses[_first];
            _ticket = null;
            _hops = 0;
            _dialAt = _client.Now + wait;
            UnlessQuit(() => _client.AnnounceRetry(cause, wait));
        }

        private void GiveUp(Exception cause)
        {
            IsStopped = true;
            UnlessQuit(() => _client.AnnounceFailure(cause));
        }

        /// <summary>Defers an announcement to after that of the session's end, whose handler may quit.</summary>
        private void UnlessQuit(Action announce) => _client.Later(() =>
        {
            if (!_hasQuit)
            {
                announce();
            }
        });
    }
}

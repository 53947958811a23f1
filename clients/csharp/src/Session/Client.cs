namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Security.Cryptography;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>A player's way into a server, and the handlers of what comes from there.</summary>
    /// <remarks>
    /// Use it from one thread, and call <see cref="Poll"/> in each frame. Every handler and event runs inside that call,
    /// and no member blocks.
    /// </remarks>
    public sealed class Client : IDisposable
    {
        private static readonly TimeSpan DefaultCallTimeout = TimeSpan.FromSeconds(30);

        private readonly List<string> _features;
        private readonly Queue<Action> _later = new();
        private readonly Writer _writer = new();
        private Dialer? _dialer;
        private bool _isPolling;

        /// <summary>Makes a client for the protocol of a generated schema.</summary>
        /// <exception cref="ArgumentException">An option is impossible.</exception>
        public Client(Protocol protocol, ClientOptions options)
        {
            Protocol = protocol;
            Options = options.CheckedCopy();
            Handlers = new Handlers(protocol, Options);

            var instance = new byte[18];
            RandomNumberGenerator.Fill(instance);
            Instance = Convert.ToBase64String(instance);

            _features = new List<string>(Options.Features) { "echo" };
            Offer("resume", Options.Keep > TimeSpan.Zero);
            Offer("redirect", Options.Redirects > 0);
            Offer("phrases", Options.Phrases is not null);
        }

        /// <summary>A login has succeeded.</summary>
        public event Action<Session>? Joined;

        /// <summary>A session has ended, for this cause.</summary>
        public event Action<Exception>? Left;

        /// <summary>The connection is lost, and the session is trying to resume. Next comes Back or Left.</summary>
        public event Action<Exception>? Away;

        /// <summary>The session has resumed, and no reliable message was lost.</summary>
        public event Action? Back;

        /// <summary>There is no session, for this cause, and the client will log in again after this long.</summary>
        public event Action<Exception, TimeSpan>? Retrying;

        /// <summary>The client has given up, since another login would be unwelcome or useless. Unheard, it goes to OnError.</summary>
        public event Action<Exception>? Failed;

        // How Rooms and a Mirror follow the client. Each comes before the game hears of the same.
        internal event Action? SessionBegan;
        internal event Action? RoomChanged;
        internal event Action? Polled;
        internal event Action? Quitting;

        /// <summary>Null between two sessions.</summary>
        public Session? Session => _dialer?.Session is { Cause: null } session ? session : null;

        internal Protocol Protocol { get; }

        internal ClientOptions Options { get; }

        internal Handlers Handlers { get; }

        /// <summary>The same in each login, so that the server can end a seat that this client has lost.</summary>
        internal string Instance { get; }

        internal TimeSpan Now => Options.Clock();

        /// <summary>Handles a message, once it has passed the schema, until the result is disposed.</summary>
        /// <remarks>A batch with no handler of its own goes to those of its members.</remarks>
        public IDisposable On<T>(MessageType<T> type, Action<T> handler) => Handlers.Add(type, handler, pool: null);

        /// <summary>Is On with no garbage but strings. The value is valid only until the handler returns.</summary>
        public IDisposable OnBorrowed<T>(MessageType<T> type, Action<T> handler) => Handlers.Add(type, handler, new Pool());

        /// <summary>Is On for the messages of a name, with no schema.</summary>
        public IDisposable OnName(byte name, MessageHandler handler) => Handlers.Add(name, handler);

        /// <summary>Has the client log in and stay in, by the first of these URLs that leads to a session.</summary>
        /// <remarks>If none of them answers at the first try, it fails. Once one has, it keeps trying.</remarks>
        /// <exception cref="ArgumentException">One is no URL.</exception>
        /// <exception cref="InvalidOperationException">It hasn't quit or failed since the last call.</exception>
        public void Connect(string address, params string[] fallbacks)
        {
            if (_dialer is { IsStopped: false })
            {
                throw new InvalidOperationException("session: the client is in use; quit first");
            }
            _dialer = new Dialer(this, fallbacks.Prepend(address).Select(ParseAddress).ToArray());
        }

        /// <summary>Handles what has arrived, up to 256 KiB of it, and does what is due.</summary>
        /// <exception cref="InvalidOperationException">A handler called it.</exception>
        public void Poll()
        {
            if (_isPolling)
            {
                throw new InvalidOperationException("session: Poll was called from a handler");
            }
            _isPolling = true;
            try
            {
                RunDeferred();
                _dialer?.Poll();
                Polled?.Invoke();
                RunDeferred();
            }
            finally
            {
                _isPolling = false;
            }
        }

        /// <summary>Sends a message, and returns false if it was dropped.</summary>
        /// <remarks>
        /// Any is dropped when there is no session. An unreliable one also is while the session is away, or the
        /// connection is backed up.
        /// </remarks>
        /// <exception cref="DuskException">The schema doesn't allow the value.</exception>
        /// <exception cref="ArgumentException">Only a server sends the message.</exception>
        public bool Send<T>(MessageType<T> type, T value)
        {
            RequireSender(type, Sender.Client);
            _writer.Clear();
            type.Encode(_writer, value);
            return Session?.Send(_writer.Written, type.IsUnreliable) ?? false;
        }

        /// <summary>Is Send with no schema.</summary>
        public bool Send(Message message, bool unreliable = false) => Session?.Send(message.Wire, unreliable) ?? false;

        /// <summary>Makes a call. The task ends inside a later Poll, so await it, and never wait for it.</summary>
        /// <param name="call">Which.</param>
        /// <param name="request">What it asks.</param>
        /// <param name="timeout">30 seconds by default.</param>
        /// <param name="cancellation">Stops the wait. The server isn't told.</param>
        /// <exception cref="CallFailedException{TFailure}">The game says no.</exception>
        /// <exception cref="CallException">There is no result, for some other cause.</exception>
        /// <exception cref="SessionException">There is no session, or it ended first.</exception>
        public Task<TResult> CallAsync<TRequest, TResult, TFailure>(
            CallType<TRequest, TResult, TFailure> call,
            TRequest request,
            TimeSpan? timeout = null,
            CancellationToken cancellation = default)
            where TResult : class
            where TFailure : class
        {
            if (cancellation.IsCancellationRequested)
            {
                return Task.FromCanceled<TResult>(cancellation);
            }
            return Session?.Calls.Make(call, request, timeout ?? DefaultCallTimeout, cancellation)
                ?? Task.FromException<TResult>(new SessionException(SessionError.Lost, $"there is no session for the call {call.Request}"));
        }

        /// <summary>Tells the server, which frees the seat, and stops logging in. Left follows, inside Poll.</summary>
        public void Quit()
        {
            _dialer?.Dispose();
            Quitting?.Invoke();
        }

        /// <summary>Quits.</summary>
        public void Dispose() => Quit();

        internal static void RequireSender(MessageType type, Sender sender)
        {
            if (type.SenderGiven(sender) != sender)
            {
                throw new ArgumentException($"session: only {(sender == Sender.Client ? "a server" : "a client")} sends {type}");
            }
        }

        /// <summary>Adds a feature to the logins from now on.</summary>
        internal void Offer(string feature, bool condition = true)
        {
            if (condition)
            {
                _features.Add(feature);
            }
        }

        internal string[] Features() => _features.Distinct().ToArray();

        /// <summary>Defers something that runs the game's code to the end of this poll, or else to the next.</summary>
        internal void Later(Action action) => _later.Enqueue(action);

        /// <summary>Runs the game's code now, inside a poll. What that throws ends nothing.</summary>
        internal void Guard(Action action)
        {
            try
            {
                action();
            }
            catch (Exception error)
            {
                Options.OnError(error);
            }
        }

        internal void Begin(Session session)
        {
            SessionBegan?.Invoke();
            Guard(() => Joined?.Invoke(session));
        }

        internal void ChangeRoom() => RoomChanged?.Invoke();

        internal void AnnounceAway(Exception cause) => Guard(() => Away?.Invoke(cause));

        internal void AnnounceBack() => Guard(() => Back?.Invoke());

        internal void AnnounceEnd(Exception cause) => Later(() => Left?.Invoke(cause));

        internal void AnnounceRetry(Exception cause, TimeSpan wait) => Retrying?.Invoke(cause, wait);

        internal void AnnounceFailure(Exception cause) => (Failed ?? Options.OnError)(cause);

        private static Uri ParseAddress(string address) => Uri.TryCreate(address, UriKind.Absolute, out Uri? url)
            ? url
            : throw new ArgumentException("session: want a URL, such as tcp://localhost:7424", nameof(address));

        private void RunDeferred()
        {
            // What these defer in turn waits, so that a handler that always asks again can't hold up the frame.
            for (int left = _later.Count; left > 0; left--)
            {
                Guard(_later.Dequeue());
            }
        }
    }
}

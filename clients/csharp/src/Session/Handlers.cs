namespace DuskMsg.Netcode
{
    using System;
    using System.Linq;

    /// <summary>Handles a message, which is valid only until it returns.</summary>
    public delegate void MessageHandler(Message message);

    /// <summary>The messages that a game has asked to hear of. It outlasts any one session.</summary>
    internal sealed class Handlers
    {
        private readonly Protocol _protocol;
        private readonly ClientOptions _options;
        private readonly Pool _pool = new();

        // A row is replaced and never changed, so that a handler may add or remove others.
        private readonly Subscription[][] _byName = Enumerable.Repeat(Array.Empty<Subscription>(), 256).ToArray();

        public Handlers(Protocol protocol, ClientOptions options)
        {
            _protocol = protocol;
            _options = options;
        }

        public IDisposable Add<T>(MessageType<T> type, Action<T> handler, Pool? pool)
        {
            Client.RequireSender(type, Sender.Server);
            return Add(type.Name, message => handler(type.Decode(message.Wire, pool, Sender.Server, _options.Limits)));
        }

        public IDisposable Add(byte name, MessageHandler handler)
        {
            var subscription = new Subscription(this, name, handler);
            _byName[name] = _byName[name].Append(subscription).ToArray();
            return subscription;
        }

        /// <summary>Throws if a message breaks the schema.</summary>
        public void Validate(Message message) =>
            _protocol.Find(message.Name, Sender.Server)?.Validate(message.Wire, _pool, Sender.Server, _options.Limits);

        /// <summary>Runs a message's handlers. If it is a batch with an invalid member, it throws and runs none.</summary>
        public void Dispatch(Message message)
        {
            if (IsBatch(message))
            {
                Validate(message);
            }
            Run(message);
        }

        private bool IsBatch(Message message) => _protocol.Find(message.Name, Sender.Server) is { IsBatch: true };

        private void Run(Message message)
        {
            Subscription[] subscriptions = _byName[message.Name];
            if (subscriptions.Length == 0 && IsBatch(message))
            {
                foreach (Message member in message.Fields)
                {
                    Run(member);
                }
            }
            foreach (Subscription subscription in subscriptions)
            {
                try
                {
                    subscription.Handler?.Invoke(message);
                }
                catch (Exception error)
                {
                    _options.OnError(error);
                }
            }
        }

        private sealed class Subscription : IDisposable
        {
            private readonly Handlers _owner;
            private readonly byte _name;

            public Subscription(Handlers owner, byte name, MessageHandler handler)
            {
                _owner = owner;
                _name = name;
                Handler = handler;
            }

            public MessageHandler? Handler { get; private set; }

            public void Dispose()
            {
                Handler = null;
                _owner._byName[_name] = Array.FindAll(_owner._byName[_name], other => other != this);
            }
        }
    }
}

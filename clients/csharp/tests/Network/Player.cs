using System;
using System.Collections.Generic;
using System.Linq;
using DuskMsg.Netcode;
using Track;

namespace DuskMsg.Tests.Network
{
    /// <summary>A client with rooms and a mirror, which keeps what it hears.</summary>
    internal sealed class Player : IDisposable
    {
        private readonly Bed _bed;
        private readonly Queue<string> _said = new();

        public Player(Bed bed, Action<ClientOptions>? adjust)
        {
            var options = new ClientOptions { Player = "ada", Pass = "sesame", MinBackoff = TimeSpan.FromMilliseconds(5), OnError = Errors.Add };
            adjust?.Invoke(options);
            _bed = bed;
            Client = new Client(Schema.Protocol, options);
            Rooms = new Rooms(Client);
            Mirror = new Mirror(Client);
            Client.On(Messages.Say, _said.Enqueue);
            Client.Joined += _ => Story += "joined ";
            Client.Left += _ => Story += "left ";
            Client.Away += _ => Story += "away ";
            Client.Back += () => Story += "back ";
            Client.Failed += cause => Failure = cause;
            Rooms.Entered += Entries.Add;
        }

        public Client Client { get; }

        public Session Session => Client.Session ?? throw new InvalidOperationException("there is no session");

        public Rooms Rooms { get; }

        public Mirror Mirror { get; }

        public View<Runner> Runners => Mirror.View(Kinds.Runner);

        public Remote<Runner> OwnRunner => Runners.Single(runner => runner.IsMine);

        /// <summary>A word for each of the client's events.</summary>
        public string Story { get; private set; } = "";

        public Exception? Failure { get; private set; }

        public List<Exception> Errors { get; } = new();

        public List<RoomEntry> Entries { get; } = new();

        /// <summary>How the server says that the player got in.</summary>
        public string Note => Session.Fields[0].View.AsString();

        public void Order(string verb, string text = "") => Client.Send(Messages.Order, new Order { Verb = verb, Text = text });

        /// <summary>Gives an order, and returns what the server says next.</summary>
        public string Reply(string verb, string text = "")
        {
            Order(verb, text);
            _bed.Until(() => _said.Count > 0);
            return _said.Dequeue();
        }

        /// <summary>Returns a list that the values of a message are added to.</summary>
        public List<T> Collect<T>(MessageType<T> type)
        {
            var values = new List<T>();
            Client.On(type, values.Add);
            return values;
        }

        public void Dispose() => Client.Dispose();
    }
}

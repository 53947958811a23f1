namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>Picks rooms on whatever server a client is logged in to, and gets back in after a new login.</summary>
    /// <remarks>
    /// Each stay, in a room or in the lobby, is a numbered visit, and a message is handled only in the visit in which it
    /// was sent. A transport keeps its order, so this end opens envelopes and sends none.
    /// </remarks>
    public sealed class Rooms
    {
        private const string Feature = "rooms";
        private const int MaxNameBytes = 64;
        private const int MaxPasswordBytes = 200;

        /// <summary>How long a client goes on asking for its room, while it is told to try again.</summary>
        private static readonly TimeSpan RejoinFor = TimeSpan.FromMinutes(2);

        private readonly Client _client;
        private readonly Writer _writer = new();

        private int _visit;
        private List<(int Visit, StoredMessage Message)> _held = new(); // what has overtaken the start of its visit
        private int _heldBytes;

        private int _wishes;
        private Wish? _wish; // a join that has had no answer
        private Wish? _wayBack; // the one that would lead to the room that the client is in

        /// <summary>Gives a client rooms. Make it before the client connects.</summary>
        public Rooms(Client client)
        {
            _client = client;
            client.Offer(Feature);
            client.OnName(MSG_ROOM, Receive);
            client.SessionBegan += BeginSession;
            client.Polled += AskIfTime;
            client.Quitting += Forget;
        }

        /// <summary>The client has come to a room, or back to the lobby. The messages that follow are that place's.</summary>
        public event Action<RoomEntry>? Entered;

        /// <summary>The latest join has failed, and the client stays where it was. Unheard, it goes to OnError.</summary>
        public event Action<RefusalException>? Refused;

        /// <summary>Where the client is, or was when its session ended.</summary>
        public RoomEntry Room { get; private set; } = new();

        /// <summary>Asks for a room, in place of any join that has had no answer. With no session, it asks when there is one.</summary>
        /// <param name="name">Without one, any room of the kind that has a free seat.</param>
        /// <param name="kind">What to open if there is no such room.</param>
        /// <param name="password">The room's. Whoever opens the room sets it.</param>
        public void Join(string name = "", string kind = "", string password = "")
        {
            _wish = new Wish(name, kind, password);
            Ask();
        }

        /// <summary>Asks for the lobby.</summary>
        public void Leave()
        {
            Forget();
            SendNotify(visit: 0, FIELD_ROOM_LEAVE);
        }

        private void Forget()
        {
            _wish = null;
            _wayBack = null;
        }

        private void BeginMessage(int visit)
        {
            _writer.Clear();
            _writer.BeginList(MSG_ROOM);
            _writer.WriteInt(FIELD_ROOM_VISIT, visit);
        }

        private void SendNotify(int visit, byte name)
        {
            if (_client.Session is Session session && session.Has(Feature))
            {
                BeginMessage(visit);
                _writer.WriteNotify(name);
                _writer.EndList();
                session.Send(_writer.Written);
            }
        }

        private void AskIfTime()
        {
            if (_wish?.AskAt <= _client.Now)
            {
                Ask();
            }
        }

        private void Ask()
        {
            if (_wish is not Wish wish || _client.Session is not Session session)
            {
                return;
            }
            int number = ++_wishes;
            wish.Number = number;
            wish.AskAt = null;
            if (session.Has(Feature) && TryWriteJoin(wish))
            {
                session.Send(_writer.Written);
                return;
            }
            string reason = session.Has(Feature) ? "The room's name or password is too long." : "This server has no rooms.";
            _client.Later(() => Refuse(number, new RefusalException(reason)));
        }

        private bool TryWriteJoin(Wish wish)
        {
            BeginMessage(visit: 0);
            _writer.BeginList(FIELD_ROOM_JOIN);
            _writer.WriteInt(FIELD_JOIN_WISH, wish.Number);
            try
            {
                _writer.WriteString(FIELD_JOIN_NAME, wish.Name, MaxNameBytes);
                _writer.WriteString(FIELD_JOIN_KIND, wish.Kind, MaxNameBytes);
                _writer.WriteString(FIELD_JOIN_PASSWORD, wish.Password, MaxPasswordBytes);
            }
            catch (DuskException)
            {
                return false;
            }
            _writer.WriteBool(FIELD_JOIN_AGAIN, wish.IsAgain);
            _writer.EndList();
            _writer.EndList();
            return true;
        }

        /// <summary>A login has put the client in the lobby.</summary>
        private void BeginSession()
        {
            _visit = 0;
            _held.Clear();
            _heldBytes = 0;
            bool wasNeverSent = _wish is { Number: 0, IsAgain: false };
            _wish ??= _wayBack;
            _wayBack = null;
            if (_wish is not null && !wasNeverSent)
            {
                _wish.GiveUpAt = _client.Now + RejoinFor;
            }
            Ask();
            if (!Room.IsLobby)
            {
                Enter(new RoomEntry("The connection has changed."));
            }
        }

        private void Receive(Message message)
        {
            int visit = message.IntAt(FIELD_ROOM_VISIT);
            if (message.TryGetField(FIELD_ROOM_CARRIED, out Message carried))
            {
                FieldEnumerator fields = carried.Fields;
                Message inside = fields.MoveNext() ? fields.Current : default;
                if (inside.Wire.IsEmpty || inside.Name == MSG_ROOM || fields.MoveNext())
                {
                    throw new DuskException(ErrorCode.BadCount, "an envelope holds one message of the game's", new[] { MSG_ROOM, FIELD_ROOM_CARRIED });
                }
                Open(visit, inside);
            }
            else if (message.TryGetField(FIELD_ROOM_ENTERED, out Message entered))
            {
                Arrive(visit, entered);
            }
            else if (message.TryGetField(FIELD_ROOM_REFUSED, out Message refused))
            {
                var refusal = new RefusalException(refused.StringAt(FIELD_REFUSED_REASON), refused.NanosecondsAt(FIELD_REFUSED_RETRY));
                Refuse(refused.IntAt(FIELD_REFUSED_WISH), refusal);
            }
        }

        /// <summary>Handles what came in an envelope, holds it for a later visit, or drops it.</summary>
        private void Open(int visit, Message message)
        {
            if (visit == _visit)
            {
                _client.Session?.Deliver(message);
            }
            else if (visit > _visit)
            {
                _held.Add((visit, message.Store()));
                _heldBytes += message.Wire.Length + Connection.HeldOverhead;
                if (_heldBytes > Connection.MaxHeldBytes)
                {
                    _client.Session?.Quit(new SessionException(SessionError.Limit, "the server sends much for a room that the client isn't in"));
                }
            }
        }

        private void Arrive(int visit, Message entered)
        {
            var entry = new RoomEntry(entered);
            SettleWish(entry, entered.IntAt(FIELD_ENTERED_WISH), entered.NanosecondsAt(FIELD_ENTERED_RETRY));
            SendNotify(visit, FIELD_ROOM_ARRIVED);
            _visit = visit;
            Enter(entry);

            List<(int, StoredMessage)> held = _held;
            _held = new();
            _heldBytes = 0;
            foreach (var (itsVisit, message) in held)
            {
                Open(itsVisit, message.View);
            }
        }

        /// <summary>Works out what the client still wishes for after an entry, and how it would get back there.</summary>
        private void SettleWish(RoomEntry entry, int answered, TimeSpan retry)
        {
            Wish? last = _wayBack;
            _wayBack = entry.IsLobby ? null : new Wish(entry.Name, entry.Kind, "");
            if (_wish is null && last is not null && retry > TimeSpan.Zero)
            {
                _wish = last;
                _wish.AskAt = _client.Now + retry;
                _wish.GiveUpAt = _wish.AskAt + RejoinFor;
            }
            else if (_wish is not null && !entry.IsLobby)
            {
                bool fits = _wish.Name.Length > 0 ? _wish.Name == entry.Name : _wish.Kind == entry.Kind;
                if ((answered != 0 && answered == _wish.Number) || (_wish.IsAgain && fits))
                {
                    _wayBack = new Wish(entry.Name, entry.Kind, _wish.Password);
                    _wish = null;
                }
                else if (_wish.IsAgain)
                {
                    _wish = null; // the server has other plans
                }
            }
        }

        private void Enter(RoomEntry entry)
        {
            entry.IsRejoining = _wish is { IsAgain: true };
            Room = entry;
            _client.ChangeRoom();
            _client.Guard(() => Entered?.Invoke(entry));
        }

        private void Refuse(int number, RefusalException refusal)
        {
            if (_wish is null || _wish.Number != number)
            {
                return;
            }
            TimeSpan askAt = _client.Now + refusal.RetryAfter;
            if (refusal.RetryAfter > TimeSpan.Zero && askAt < _wish.GiveUpAt)
            {
                _wish.AskAt = askAt;
                return;
            }
            _wish = null;
            (Refused ?? _client.Options.OnError)(refusal);
        }

        private sealed class Wish
        {
            public Wish(string name, string kind, string password)
            {
                Name = name;
                Kind = kind;
                Password = password;
            }

            public string Name { get; }

            public string Kind { get; }

            public string Password { get; }

            /// <summary>0 until it is sent.</summary>
            public int Number { get; set; }

            /// <summary>When it is to be sent again.</summary>
            public TimeSpan? AskAt { get; set; }

            public TimeSpan? GiveUpAt { get; set; }

            /// <summary>The client asks by itself, and not because the player did.</summary>
            public bool IsAgain => GiveUpAt is not null;
        }
    }
}

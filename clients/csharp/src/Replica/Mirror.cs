namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    /// <summary>The entities that one player sees of an authority's world, whose schema may be older or newer.</summary>
    /// <remarks>
    /// Use it from its client's thread. In a steady game it makes no garbage: it allocates only for an entity that
    /// enters, for new text or bytes, and until it has room for as much history as the network's delay calls for.
    /// </remarks>
    public sealed class Mirror
    {
        private const ContainerType UpdateType = (ContainerType)96;
        private const byte ReportType = 97;

        private readonly Protocol _protocol;
        private readonly ClientOptions _options;
        private readonly TimeSpan? _delay;
        private readonly MirrorReporter _reporter;

        private readonly View?[] _views = new View?[256];
        private readonly Dictionary<long, Remote> _entities = new();
        private UpdateFeed? _feed;

        private readonly UpdateHeader _header = new();
        private readonly List<UpdateStep> _steps = new();
        private readonly UpdatePlanner _planner;
        private readonly Composer _composer = new();
        private readonly Writer _writer = new();
        private readonly Pool _inputPool = new();

        /// <summary>Makes a mirror that follows a client, and is emptied at each new session or room.</summary>
        /// <param name="client">One that has yet to connect.</param>
        /// <param name="delay">How far Smooth stays behind the arriving updates, to have one on either side: 3 ticks.</param>
        public Mirror(Client client, TimeSpan? delay = null)
        {
            _protocol = client.Protocol;
            _options = client.Options;
            _delay = delay < TimeSpan.Zero ? throw new ArgumentOutOfRangeException(nameof(delay)) : delay;
            _planner = new UpdatePlanner(_views, _entities, _steps);
            foreach (KindType kind in _protocol.Kinds)
            {
                _views[kind.Number] = kind.NewView(this);
            }
            _reporter = new MirrorReporter(client, this);
        }

        /// <summary>The number by which the authority knows this player, or 0 before the first update.</summary>
        public long Peer => _feed?.Peer ?? 0;

        /// <summary>The mirror has had all that was in sight when it joined.</summary>
        public bool IsSynced => _feed?.IsSynced ?? false;

        /// <summary>How many inputs and other requests the authority has yet to apply. At most 1,024 may wait.</summary>
        public int Waiting => Outbox.Requests.Count;

        /// <summary>The length of a tick, or zero before the first update.</summary>
        internal TimeSpan Interval => _feed?.Interval ?? TimeSpan.Zero;

        internal RequestOutbox Outbox { get; private set; } = new();

        /// <summary>Returns an estimate of the authority's clock at this moment, in ticks.</summary>
        public double Now() => _feed?.Clock.Now() ?? 0;

        /// <summary>Returns the tick that <see cref="Remote{T}.Smooth"/> shows at this moment.</summary>
        public double Shown() => _feed?.Clock.Shown() ?? 0;

        /// <summary>Returns the seed that holds at a tick, if the mirror knows of one.</summary>
        public ulong? Seed(long tick) => _feed?.SeedAt(tick);

        /// <summary>Returns the entities of a kind. The view lasts as long as the mirror.</summary>
        public View<T> View<T>(KindType<T> kind)
            where T : class =>
            _views[kind.Number] as View<T> ?? throw new ArgumentException($"replica: {kind} is no kind of the protocol {_protocol.Name}");

        /// <summary>Queues a message for the authority's next tick. It may have up to about 1,000 bytes.</summary>
        /// <exception cref="ArgumentException">Only a server sends the message, or it can hold a secret.</exception>
        /// <exception cref="DuskException">The schema doesn't allow the value, or it is too large.</exception>
        /// <exception cref="InvalidOperationException">1,024 requests wait already.</exception>
        public void Input<T>(MessageType<T> type, T value)
        {
            Client.RequireSender(type, Sender.Client);
            if (type.HoldsSecret)
            {
                // A link or a dump can't see a secret among the bits of a report, to keep it safe.
                throw new ArgumentException($"replica: the input {type} can hold a secret; send it as a message of its own");
            }
            _writer.Clear();
            type.Encode(_writer, value);
            Outbox.Add(new MirrorRequest(_writer.Written.Length), _writer.Written);
        }

        /// <summary>Returns the inputs of a type that the authority had not applied at the latest update, oldest first.</summary>
        /// <remarks>They are as it will decode them. Run on the entity that the player follows, they give its predicted state.</remarks>
        public PendingInputs<T> Pending<T>(MessageType<T> type) => new(Outbox, type, _inputPool);

        /// <summary>Sends the report now, so that an input needn't wait for the next. Call it at most once a tick.</summary>
        public void Flush() => _reporter.Flush();

        /// <summary>Applies an update, and then raises the events. If it throws, no entity has changed.</summary>
        internal void Receive(Message update)
        {
            if (update.Type != UpdateType)
            {
                throw new DuskException(ErrorCode.WrongType, $"an update has the type code {UpdateType}", new[] { update.Name });
            }
            var parser = new Parser(update.AsBytes());
            UpdateHeader header = _header;
            header.Read(ref parser);
            if (header.Stream.Rank < _feed?.Stream.Rank)
            {
                return;
            }
            UpdateFeed feed = _feed is not null && header.Stream.Rank == _feed.Stream.Rank
                ? _feed
                : new UpdateFeed(header, _protocol.Fingerprint, _options.Clock, _delay);
            if (feed == _feed && header.Vocabulary is not null && feed is { NeedsVocabulary: true, Shared: null })
            {
                Adapt(feed, header.Vocabulary);
                return;
            }
            if (header.Number <= feed.Latest)
            {
                feed.IsReportDue |= header.Number == feed.Latest;
                return;
            }
            feed.CheckBase(header);

            // Until the authority knows of this mirror's schema, its operations can't be read.
            bool isReadable = !feed.HasOtherSchema || header.Base > 0 || header.FirstSlot is null;
            _steps.Clear();
            if (isReadable)
            {
                _planner.Plan(ref parser, feed, header);
            }
            if (feed != _feed)
            {
                Follow(feed);
            }
            feed.IsReportDue = true;
            if (isReadable)
            {
                Outbox.Confirm(header.Applied);
                Apply(feed, header);
                Announce();
            }
        }

        /// <summary>Writes a report for the authority, if the mirror has anything to acknowledge or to ask.</summary>
        internal bool TryWriteReport(Writer writer)
        {
            if (_feed is null || (!_feed.IsReportDue && Outbox.Requests.Count == 0))
            {
                return false;
            }
            _feed.IsReportDue = false;
            _composer.Clear();
            _feed.WriteAcknowledgement(_composer);
            Outbox.Write(_composer, _feed.NeedsVocabulary ? _feed.Shared ?? _protocol.Kinds.Select(kind => new KindTerm(kind)).ToArray() : null);
            writer.WriteCustom(WireNames.MSG_REPORT, ReportType, _composer.Payload);
            return true;
        }

        /// <summary>Makes the mirror ready for another game. Every entity leaves, and the requests that wait are dropped.</summary>
        internal void Reset()
        {
            _steps.Clear();
            RemoveAllBut(null);
            Announce(); // first, so that the handlers still have the last game's clock and peer
            _feed = null;
            Outbox = new RequestOutbox();
            foreach (View? view in _views)
            {
                view?.Rows.Clear();
            }
        }

        /// <summary>Queues a request with a copy of the row, and returns false if that leaves nothing to ask of this authority.</summary>
        internal bool Ask(RequestVerb verb, long id, View view, ulong mask, CellRow row)
        {
            var whole = new MirrorRequest(verb, id, view, mask, view.Rows.Copy(row.Cells));
            if (whole.Trimmed(_feed?.Shared) is not MirrorRequest trimmed)
            {
                whole.Release();
                return false;
            }
            Outbox.Add(trimmed);
            return true;
        }

        internal long AskToCreate(View view, ulong mask, CellRow row)
        {
            if (_feed is null)
            {
                throw new InvalidOperationException("replica: a mirror has no ids to give before its first update");
            }
            if (Outbox.Created == StreamId.MaxMirrorCount)
            {
                throw new InvalidOperationException("replica: no ids are left; the player has to join again");
            }
            long id = _feed.Stream.EntityId(Outbox.Created + 1);
            if (!Ask(RequestVerb.Create, id, view, mask, row))
            {
                throw new InvalidOperationException($"replica: the authority has no kind {view.Kind}");
            }
            Outbox.Created++;
            return id;
        }

        /// <summary>Takes the vocabulary of an authority that lacks some kinds or fields.</summary>
        private void Adapt(UpdateFeed feed, KindTerm[] theirs)
        {
            feed.Shared = _protocol.Kinds
                .Join(theirs, kind => kind.Number, term => term.Kind, (kind, term) => new KindTerm(kind, term.Fields))
                .ToArray();
            feed.IsReportDue = true;
            Outbox.Trim(feed.Shared);
        }

        /// <summary>Turns to a new stream. The entities stay, without slots, so that one that it creates again is a change at most.</summary>
        private void Follow(UpdateFeed feed)
        {
            if (_feed is not null)
            {
                Outbox = new RequestOutbox(); // nobody can say which of the requests took effect
            }
            foreach (Remote entity in _entities.Values)
            {
                entity.ForgetHistory();
            }
            _feed = feed;
        }

        private void Apply(UpdateFeed feed, UpdateHeader header)
        {
            feed.BeginUpdate(header);
            foreach (UpdateStep step in _steps)
            {
                Apply(feed, step);
            }
            // What an earlier stream has left behind goes once it is known to be out of sight, or if hosts that never
            // sync have made too much of it.
            if ((header.IsSynced && !feed.IsSynced) || _entities.Count > feed.Slots.Count + UpdateHeader.MaxSlots)
            {
                RemoveAllBut(feed);
            }
            feed.EndUpdate(header);
        }

        private void Apply(UpdateFeed feed, UpdateStep step)
        {
            Remote entity = step.Entity;
            if (step.Effect is StepEffect.Leave or StepEffect.Destroy)
            {
                feed.Slots.Remove(step.Slot);
                Remove(entity);
                return;
            }
            feed.Slots[step.Slot] = entity;
            entity.Feed = feed;
            feed.Record(entity, (step.Row ?? entity.State).Cells);
            if (step.Row is not null)
            {
                entity.SwapState(step.Row);
                return;
            }
            _entities.Add(entity.Id, entity);
            entity.View.Add(entity);
        }

        /// <summary>Has the entities leave that have no slot in a stream, or with no stream, all of them.</summary>
        private void RemoveAllBut(UpdateFeed? feed)
        {
            foreach (Remote entity in _entities.Values.Where(each => feed is null || each.Feed != feed).OrderBy(each => each.Id).ToList())
            {
                Remove(entity);
                _steps.Add(new UpdateStep(StepEffect.Leave, entity));
            }
        }

        private void Remove(Remote entity)
        {
            _entities.Remove(entity.Id);
            entity.View.Remove(entity);
            entity.ForgetHistory();
        }

        private void Announce()
        {
            foreach (UpdateStep step in _steps)
            {
                View view = step.Entity.View;
                try
                {
                    view.Announce(step);
                }
                catch (Exception error)
                {
                    _options.OnError(error);
                }
                view.Rows.Return(step.Row);
            }
            _steps.Clear();
        }
    }
}

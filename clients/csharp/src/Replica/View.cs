namespace DuskMsg.Netcode
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Diagnostics.CodeAnalysis;

    /// <summary>A mirror's entities of one kind.</summary>
    public abstract class View
    {
        private protected View(Mirror mirror, KindType kind)
        {
            Mirror = mirror;
            Kind = kind;
            Blender = new CellBlender(kind);
        }

        internal Mirror Mirror { get; }

        internal KindType Kind { get; }

        internal CellRowPool Rows { get; } = new();

        internal CellBlender Blender { get; }

        /// <summary>Returns an entity that is not yet in the view, and takes the row.</summary>
        internal abstract Remote NewEntity(long id, CellRow state);

        internal abstract void Add(Remote entity);

        internal abstract void Remove(Remote entity);

        /// <summary>Raises the event of a step that has been applied.</summary>
        internal abstract void Announce(UpdateStep step);
    }

    /// <summary>A mirror's entities of one kind, in no order. Its events come once the whole update is in place.</summary>
    /// <remarks>
    /// Create, Write and Destroy throw <see cref="InvalidOperationException"/> for what the schema doesn't allow this
    /// peer, and <see cref="DuskException"/> for a value that it doesn't allow.
    /// </remarks>
    [SuppressMessage("Naming", "CA1710", Justification = "It has this name in every language's client.")]
    public sealed class View<T> : View, IReadOnlyCollection<Remote<T>>
        where T : class
    {
        private readonly KindType<T> _kind;
        private readonly Dictionary<long, Remote<T>> _entities = new();
        private readonly ReusedValue<T> _old;
        private readonly ReusedValue<T> _predicted;
        private readonly ReusedValue<T> _unedited;
        private readonly CellRow _prediction;
        private readonly CellRow _wish;

        internal View(Mirror mirror, KindType<T> kind)
            : base(mirror, kind)
        {
            _kind = kind;
            _old = new ReusedValue<T>(kind);
            _predicted = new ReusedValue<T>(kind);
            _unedited = new ReusedValue<T>(kind);
            _prediction = Rows.Copy(kind.Initial);
            _wish = Rows.Copy(kind.Initial);
        }

        /// <summary>An entity has come into sight.</summary>
        public event Action<Remote<T>>? Entered;

        /// <summary>An entity has new fields or a new owner. With it come its old fields, valid until the handler returns.</summary>
        public event Action<Remote<T>, T>? Changed;

        /// <summary>An entity is gone: true if it was destroyed, and false if it is only out of sight.</summary>
        public event Action<Remote<T>, bool>? Left;

        /// <summary>How many are in sight.</summary>
        public int Count => _entities.Count;

        /// <summary>Returns the entity with this id, if it is in sight.</summary>
        public Remote<T>? Get(long id) => _entities.GetValueOrDefault(id);

        /// <summary>Lets foreach go through them with no garbage.</summary>
        public Dictionary<long, Remote<T>>.ValueCollection.Enumerator GetEnumerator() => _entities.Values.GetEnumerator();

        IEnumerator<Remote<T>> IEnumerable<Remote<T>>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Asks for an entity that this peer will own, and returns its id. It enters when the authority has made it.</summary>
        public long Create(T value)
        {
            Permit(Kind.Create, owns: true, "create");
            _kind.ToCells(value, _wish.Cells);
            ulong mask = CellCodec.Differences(Kind, Kind.Initial, _wish.Cells);
            PermitWrites(mask, owns: true);
            return Mirror.AskToCreate(this, mask, _wish);
        }

        /// <summary>Returns an entity as it will be if the authority grants this mirror's requests, if it will then be there.</summary>
        /// <remarks>The object is overwritten by the next call. Until then you may change it, and give it to Write.</remarks>
        public T? Predicted(long id) => TryPredict(id) ? _predicted.Fill(_prediction) : null;

        /// <summary>Asks for the fields in which a value differs from the prediction. They change together or not at all.</summary>
        public void Write(long id, T value)
        {
            bool owns = PredictOwner(id) == Mirror.Peer;
            // A cell may not come back from its value as it was, as a NaN doesn't, and must not look edited for that.
            _kind.ToCells(_unedited.Fill(_prediction), _prediction.Cells);
            _kind.ToCells(value, _wish.Cells);
            ulong mask = CellCodec.Differences(Kind, _prediction.Cells, _wish.Cells);
            PermitWrites(mask, owns);
            Mirror.Ask(RequestVerb.Write, id, this, mask, _wish);
        }

        /// <summary>Asks for the end of an entity.</summary>
        public void Destroy(long id)
        {
            Permit(Kind.Destroy, PredictOwner(id) == Mirror.Peer, "destroy");
            Mirror.Ask(RequestVerb.Destroy, id, this, mask: 0, _prediction);
        }

        internal override Remote NewEntity(long id, CellRow state) => new Remote<T>(this, _kind, id, state);

        internal override void Add(Remote entity) => _entities.Add(entity.Id, (Remote<T>)entity);

        internal override void Remove(Remote entity) => _entities.Remove(entity.Id);

        internal override void Announce(UpdateStep step)
        {
            var entity = (Remote<T>)step.Entity;
            if (step.Effect == StepEffect.Enter)
            {
                Entered?.Invoke(entity);
            }
            else if (step.Row is not CellRow old)
            {
                Left?.Invoke(entity, step.Effect == StepEffect.Destroy);
            }
            else if (Changed is not null && (old.Owner != entity.Owner || CellCodec.Differences(Kind, old.Cells, entity.State.Cells) != 0))
            {
                Changed(entity, _old.Fill(old));
            }
        }

        private void PermitWrites(ulong mask, bool owns)
        {
            for (int i = 0; i < Kind.Fields.Count; i++)
            {
                if (CellCodec.Selects(mask, i))
                {
                    Permit(Kind.Fields[i].Write, owns, "write", Kind.Fields[i]);
                }
            }
        }

        private void Permit(Access access, bool owns, string verb, KindField? field = null)
        {
            if (access == Access.Authority || (access == Access.Owner && !owns))
            {
                string who = access == Access.Owner ? "owner" : "authority";
                throw new InvalidOperationException($"replica: only the {who} may {verb} {(field is null ? $"a {Kind}" : $"{Kind}.{field.Name}")}");
            }
        }

        private long PredictOwner(long id) =>
            TryPredict(id) ? _prediction.Owner : throw new InvalidOperationException($"replica: no {Kind} in sight has id {id}");

        /// <summary>Works out _prediction, and reports whether the entity will be there.</summary>
        private bool TryPredict(long id)
        {
            CellValue[] cells = _prediction.Cells;
            Remote<T>? entity = Get(id);
            entity?.State.Cells.CopyTo(cells, 0);
            bool exists = entity is not null;
            foreach (MirrorRequest request in Mirror.Outbox.Requests)
            {
                if (request.View != this || request.Id != id)
                {
                    continue;
                }
                if (request.Verb == RequestVerb.Create)
                {
                    Kind.Initial.CopyTo(cells, 0);
                    cells[0] = new CellValue((ulong)Mirror.Peer);
                }
                exists = request.Verb == RequestVerb.Create || (exists && request.Verb == RequestVerb.Write);
                request.ApplyTo(cells);
            }
            return exists;
        }
    }
}

namespace DuskMsg.Netcode
{
    /// <summary>A mirror's copy of an entity. After it leaves it keeps its last values, and if it comes back that is as a new one.</summary>
    public abstract class Remote
    {
        private protected Remote(View view, long id, CellRow state)
        {
            View = view;
            Id = id;
            State = state;
            Baselines = new CellTimeline(view.Rows);
            Samples = new CellTimeline(view.Rows);
        }

        /// <summary>The same everywhere.</summary>
        public long Id { get; }

        /// <summary>A peer, or 0 for nobody.</summary>
        public long Owner => State.Owner;

        /// <summary>The mirror's own peer owns it.</summary>
        public bool IsMine => Owner != 0 && Owner == View.Mirror.Peer;

        internal View View { get; }

        /// <summary>The newest.</summary>
        internal CellRow State { get; }

        /// <summary>Counts the changes to State.</summary>
        internal long Revision { get; private set; }

        /// <summary>The stream in which it has a slot.</summary>
        internal UpdateFeed? Feed { get; set; }

        /// <summary>By update, from the mirror's base on.</summary>
        internal CellTimeline Baselines { get; }

        /// <summary>By tick, for as long as Smooth may need them.</summary>
        internal CellTimeline Samples { get; }

        /// <summary>Takes a row's cells as its state, and leaves the old ones in the row.</summary>
        internal void SwapState(CellRow row)
        {
            State.SwapCells(row);
            Revision++;
        }

        internal void ForgetHistory()
        {
            Feed = null;
            Baselines.Clear();
            Samples.Clear();
        }
    }

    /// <summary>A mirror's copy of an entity whose fields make a <typeparamref name="T"/>.</summary>
    /// <remarks>Value and Smooth each lend an object, which they overwrite later. Read it, and neither change nor keep it.</remarks>
    public sealed class Remote<T> : Remote
        where T : class
    {
        private readonly KindType<T> _kind;
        private ReusedValue<T>? _value;
        private ReusedValue<T>? _smoothed;
        private long _valueRevision = -1;

        internal Remote(View view, KindType<T> kind, long id, CellRow state)
            : base(view, id, state) => _kind = kind;

        /// <summary>The newest fields that the authority has sent. Those that this peer may not read have their defaults.</summary>
        public T Value
        {
            get
            {
                _value ??= new ReusedValue<T>(_kind);
                if (_valueRevision != Revision)
                {
                    _valueRevision = Revision;
                    _value.Fill(State);
                }
                return _value.Current;
            }
        }

        /// <summary>Returns the fields as they were at <see cref="Mirror.Shown"/>, for drawing. It never guesses beyond the newest.</summary>
        public T Smooth()
        {
            _smoothed ??= new ReusedValue<T>(_kind);
            double shown = View.Mirror.Shown();
            var (from, to) = Samples.Find(shown);
            return from is null || to is null || shown == from.At
                ? _smoothed.Fill(from ?? to ?? State)
                : _smoothed.Fill(from, View.Blender.Between(from, to, (shown - from.At) / (to.At - from.At)));
        }

        /// <summary>Sets every field of an object of yours to the newest, to keep or to predict from.</summary>
        /// <param name="target">The object.</param>
        /// <param name="pool">Where its lists and nested objects come from. They are then valid until the pool is next used.</param>
        public void CopyTo(T target, Pool? pool = null) => _kind.FromCells(State.Cells, target, pool);
    }

    /// <summary>An object that shows one row of cells after another, with no garbage.</summary>
    internal sealed class ReusedValue<T>
        where T : class
    {
        private readonly KindType<T> _kind;
        private readonly Pool _pool = new();

        public ReusedValue(KindType<T> kind)
        {
            _kind = kind;
            Current = kind.New();
        }

        public T Current { get; }

        public T Fill(CellRow row, IBlend? blend = null)
        {
            _kind.FromCells(row.Cells, Current, _pool, blend);
            return Current;
        }
    }
}

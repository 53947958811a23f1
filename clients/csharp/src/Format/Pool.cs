namespace DuskMsg
{
    using System;
    using System.Collections.Generic;

    /// <summary>Memory for decoding to reuse, so that a steady game makes no garbage.</summary>
    /// <remarks>
    /// A value that is decoded with a pool is valid until the pool is next used, and so are the objects, collections and
    /// bytes inside it. Strings are never reused. A pool serves one thread at a time.
    /// </remarks>
    public sealed class Pool
    {
        /// <summary>Past this many objects, elements and bytes a pool starts afresh, so that a peak isn't kept.</summary>
        private const long MaxRetained = 1 << 20;

        private Dictionary<Type, Shelf>? _shelves;
        private byte[] _bytes = Array.Empty<byte>();
        private int _bytesUsed;
        private long _retained;
        private long _round;

        /// <summary>Reuses nothing, and serves any thread.</summary>
        internal static Pool None { get; } = new();

        /// <summary>For generated code: returns an object as make gives it. reset makes a used one so.</summary>
        public T Take<T>(Func<T> make, Action<T, Pool> reset)
            where T : class
        {
            if (this == None)
            {
                return make();
            }
            _shelves ??= new Dictionary<Type, Shelf>();
            if (!_shelves.TryGetValue(typeof(T), out Shelf? shelf))
            {
                shelf = new Shelf();
                _shelves.Add(typeof(T), shelf);
            }
            if (shelf.Round != _round)
            {
                shelf.Round = _round;
                shelf.Used = 0;
            }
            if (shelf.Used == shelf.Objects.Count)
            {
                shelf.Objects.Add(make());
                _retained++;
            }
            var taken = (T)shelf.Objects[shelf.Used++];
            reset(taken, this);
            return taken;
        }

        /// <summary>For generated code: returns an empty list, with room for this many elements.</summary>
        public List<T> TakeList<T>(int capacity = 0)
        {
            List<T> list = Take(static () => new List<T>(), static (used, _) => used.Clear());
            if (list.Capacity < capacity)
            {
                Retain(capacity - list.Capacity);
                list.Capacity = capacity;
            }
            return list;
        }

        /// <summary>For generated code: returns an empty dictionary, with room for this many entries.</summary>
        public Dictionary<TKey, TValue> TakeDictionary<TKey, TValue>(int capacity = 0)
            where TKey : notnull
        {
            Dictionary<TKey, TValue> dictionary = Take(static () => new Dictionary<TKey, TValue>(), static (used, _) => used.Clear());
            if (capacity > 0)
            {
                int before = dictionary.EnsureCapacity(0);
                Retain(dictionary.EnsureCapacity(capacity) - before);
            }
            return dictionary;
        }

        /// <summary>For generated code: returns an empty map.</summary>
        public TileMap TakeTileMap() => Take(static () => new TileMap(), static (map, pool) =>
        {
            map.X = map.Y = map.Width = map.Height = map.Ground = map.Layers = 0;
            map.Tiles = pool.TakeList<short>();
        });

        /// <summary>Returns a pool, or None, with all that it has lent taken back.</summary>
        internal static Pool Renewed(Pool? pool)
        {
            if (pool is null || pool == None)
            {
                return None;
            }
            pool._round++;
            pool._bytesUsed = 0;
            if (pool._retained > MaxRetained)
            {
                pool._shelves = null;
                pool._bytes = Array.Empty<byte>();
                pool._retained = 0;
            }
            return pool;
        }

        /// <summary>Returns bytes that may hold anything.</summary>
        internal Memory<byte> TakeBytes(int size)
        {
            if (this == None)
            {
                return size == 0 ? default : new byte[size];
            }
            if (size > _bytes.Length - _bytesUsed)
            {
                // What was lent stays in the old array.
                Retain(size + _bytes.Length);
                _bytes = new byte[size + 2L * _bytes.Length];
                _bytesUsed = 0;
            }
            _bytesUsed += size;
            return _bytes.AsMemory(_bytesUsed - size, size);
        }

        internal ReadOnlyMemory<byte> Copy(ReadOnlySpan<byte> bytes)
        {
            Memory<byte> copy = TakeBytes(bytes.Length);
            bytes.CopyTo(copy.Span);
            return copy;
        }

        /// <summary>Counts memory that the pool has gained.</summary>
        internal void Retain(int count)
        {
            if (this != None)
            {
                _retained += count;
            }
        }

        /// <summary>The objects of one type. Used counts those that were lent in Round.</summary>
        private sealed class Shelf
        {
            public List<object> Objects { get; } = new();

            public int Used { get; set; }

            public long Round { get; set; }
        }
    }
}

namespace DuskMsg
{
    using System;

    /// <summary>Bounds on the messages that are accepted. The default value has the default limits.</summary>
    public readonly struct Limits
    {
        internal const int DepthCeiling = 1000;

        private readonly int _maxSize;
        private readonly int _maxDepth;

        /// <summary>Zero means the default, and a number past the ceiling means the ceiling.</summary>
        public Limits(int maxSize = 0, int maxDepth = 0)
        {
            _maxSize = maxSize;
            _maxDepth = maxDepth;
        }

        /// <summary>Bytes in one message: 16 MiB by default.</summary>
        public int MaxSize => _maxSize > 0 ? _maxSize : 16 << 20;

        /// <summary>Nested lists: 64 by default, and at most 1,000.</summary>
        public int MaxDepth => _maxDepth > 0 ? Math.Min(_maxDepth, DepthCeiling) : 64;

        internal static Limits Highest => new(int.MaxValue, DepthCeiling);
    }
}

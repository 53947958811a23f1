namespace DuskMsg
{
    /// <summary>The codes of the plain containers. Those from 64 to 191 are custom types.</summary>
    public enum ContainerType : byte
    {
        /// <summary>Other messages, its fields.</summary>
        List = 0,
        /// <summary>Nothing.</summary>
        Notify = 1,
        /// <summary>A signed 8-bit integer.</summary>
        Byte = 2,
        /// <summary>A signed 32-bit integer.</summary>
        Int = 3,
        /// <summary>A signed 64-bit integer.</summary>
        Long = 4,
        /// <summary>A 32-bit float.</summary>
        Float = 5,
        /// <summary>Text.</summary>
        String = 6,
        /// <summary>Several texts.</summary>
        Strings = 7,
        /// <summary>A <see cref="TileMap"/>.</summary>
        Map = 16,
        /// <summary>An <see cref="DuskMsg.EntityUpdate"/>.</summary>
        EntityUpdate = 17,
        /// <summary>Several of <see cref="TransactionItem"/>.</summary>
        Transaction = 18,
        /// <summary>A signed 16-bit integer.</summary>
        Short = 32,
        /// <summary>A 64-bit float.</summary>
        Double = 33,
        /// <summary>Any bytes.</summary>
        Bytes = 34,
    }
}

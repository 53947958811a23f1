namespace DuskMsg.Netcode
{
    using System;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>Where a client is: in a room, or in the lobby.</summary>
    public sealed class RoomEntry
    {
        /// <summary>Makes an entry to the lobby.</summary>
        internal RoomEntry(string reason = "") => Reason = reason;

        internal RoomEntry(Message entered)
        {
            Name = entered.StringAt(FIELD_ENTERED_NAME);
            Kind = entered.StringAt(FIELD_ENTERED_KIND);
            Tick = entered.NanosecondsAt(FIELD_ENTERED_TICK);
            Reason = entered.StringAt(FIELD_ENTERED_REASON);
            IsReturning = entered.IntAt(FIELD_ENTERED_RETURNING) != 0;
        }

        /// <summary>The room's. It is empty for the lobby.</summary>
        public string Name { get; } = "";

        /// <summary>The room's. It is empty for the lobby.</summary>
        public string Kind { get; } = "";

        /// <summary>The time between the room's ticks.</summary>
        public TimeSpan Tick { get; }

        /// <summary>For the player to read, if it is back in the lobby by no wish of its own.</summary>
        public string Reason { get; }

        /// <summary>It is no room.</summary>
        public bool IsLobby => Name.Length == 0;

        /// <summary>The client is in the lobby only until it has its room again, which it asks for by itself.</summary>
        public bool IsRejoining { get; internal set; }

        /// <summary>The room knew the player from a session that was lost, or from its checkpoint.</summary>
        public bool IsReturning { get; }
    }
}

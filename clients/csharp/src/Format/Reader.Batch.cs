namespace DuskMsg
{
    using System.Collections.Generic;

    // A batch is a list whose fields are top-level messages again. Each is held to all that it would be on its own.
    public ref partial struct Reader
    {
        /// <summary>Reads a batch.</summary>
        public List<StoredMessage> ReadBatch(Protocol protocol, int maxCount = int.MaxValue)
        {
            int count = Ranges.CheckLength(BeginList(), maxCount);
            List<StoredMessage> members = TakeList<StoredMessage>(_inBatch ? 0 : count);
            for (int left = count; left > 0; left--)
            {
                int start = _position;
                CheckMember(protocol);
                if (!_inBatch)
                {
                    members.Add(new StoredMessage(Pool.Copy(_bytes[start.._position])));
                }
            }
            EndList();
            return members;
        }

        /// <summary>Passes the next message, if a batch may hold it. It may hold a name that the schema lacks.</summary>
        internal void CheckMember(Protocol protocol)
        {
            Current = _position;
            byte name = NextName >= 0 ? (byte)NextName : throw Truncated();
            if (protocol.StandsAlone(name))
            {
                throw new DuskException(ErrorCode.WrongType, "a call, or a message of netcode, can't be inside another");
            }
            MessageType? any = protocol.Find(name, Sender.Either);
            if (any is null)
            {
                Skip();
                return;
            }
            MessageType type = protocol.Find(name, From)
                ?? throw new DuskException(ErrorCode.WrongType, $"only the other side sends {any.Label}");

            // Where the sender isn't known, a name that has a type for each side may have either.
            MessageType? other = From == Sender.Either ? protocol.Find(name, Sender.Server) : null;
            Reader before = this;
            try
            {
                CheckAs(type);
            }
            catch (DuskException) when (other is not null && other != type && !other.IsBatch)
            {
                this = before;
                CheckAs(other);
            }
        }

        private void CheckAs(MessageType type)
        {
            Sender from = From;
            bool wasInBatch = _inBatch;
            From = type.SenderGiven(from);
            _inBatch = true;
            type.Check(ref this);
            From = from;
            _inBatch = wasInBatch;
        }
    }
}

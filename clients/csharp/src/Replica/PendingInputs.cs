namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;

    /// <summary>Goes through the inputs that an authority has yet to apply, with no garbage. Each is valid until the next.</summary>
    public ref struct PendingInputs<T>
    {
        private readonly RequestOutbox _outbox;
        private readonly MessageType<T> _type;
        private readonly Pool _pool;
        private int _next;
        private int _offset;

        internal PendingInputs(RequestOutbox outbox, MessageType<T> type, Pool pool)
        {
            this = default;
            _outbox = outbox;
            _type = type;
            _pool = pool;
        }

        /// <summary>The input that has been reached.</summary>
        public T Current { get; private set; }

        /// <summary>Lets foreach take it.</summary>
        public readonly PendingInputs<T> GetEnumerator() => this;

        /// <summary>Goes to the next input, if there is one.</summary>
        public bool MoveNext()
        {
            List<MirrorRequest> requests = _outbox.Requests;
            while (_next < requests.Count)
            {
                ReadOnlySpan<byte> input = _outbox.Inputs.Slice(_offset, requests[_next++].InputSize);
                _offset += input.Length;
                if (!input.IsEmpty && new Message(input).Name == _type.Name)
                {
                    Current = _type.Decode(input, _pool, Sender.Client);
                    return true;
                }
            }
            return false;
        }
    }
}

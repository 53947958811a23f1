namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Runtime.ExceptionServices;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>The messages of one transport, counted both ways. Each poll calls Fill, and then reads until there are none.</summary>
    internal sealed class Connection : IDisposable
    {
        /// <summary>What holding a message costs beside its bytes.</summary>
        public const int HeldOverhead = 64;

        /// <summary>Bounds the messages that wait for a login to end, or for their room.</summary>
        public const int MaxHeldBytes = 4 << 20;

        private const int ChunkSize = 16 << 10;

        /// <summary>Bounds the work of one poll, so that a flood is spread over frames.</summary>
        private const int MaxChunksPerPoll = 16;

        /// <summary>Past this many unsent bytes, an unreliable message would only arrive late.</summary>
        private const int CongestedBytes = 64 << 10;

        /// <summary>Past this many, the server has stopped reading.</summary>
        private const int MaxUnsentBytes = 4 << 20;

        private readonly ClientOptions _options;
        private readonly ITransport _transport;
        private readonly Framer _framer;
        private readonly Writer _draft = new();
        private readonly byte[] _chunk = new byte[ChunkSize];
        private readonly Queue<StoredMessage> _early = new(); // what has overtaken the reply to a login
        private int _earlyBytes;
        private Exception? _end;
        private bool _isDisposed;

        public Connection(Uri address, ClientOptions options)
        {
            _options = options;
            _framer = new Framer(options.Limits);
            _transport = options.Dial(address);
        }

        /// <summary>How many messages have been written.</summary>
        public long Sent { get; private set; }

        /// <summary>How many have been handed on.</summary>
        public long Received { get; private set; }

        public bool IsCongested => _transport.Unsent > CongestedBytes;

        /// <summary>Writes a message, and returns its number on this connection.</summary>
        public long Send(ReadOnlySpan<byte> wire)
        {
            long number = ++Sent;
            if (_transport.Unsent > MaxUnsentBytes)
            {
                _end ??= new SessionException(SessionError.Lost, "the server has stopped reading");
            }
            if (_end is null)
            {
                _transport.Send(wire);
                Trace(new Message(wire), sent: true);
            }
            return number;
        }

        /// <summary>Returns an empty writer, for a message that <see cref="SendDraft"/> sends.</summary>
        public Writer Draft()
        {
            _draft.Clear();
            return _draft;
        }

        public void SendDraft() => Send(_draft.Written);

        public void SendNotify(byte name)
        {
            Draft().WriteNotify(name);
            SendDraft();
        }

        /// <summary>Takes what has arrived. The messages that were read before are no longer valid.</summary>
        public void Fill()
        {
            try
            {
                for (int chunks = 0; chunks < MaxChunksPerPoll && _end is null; chunks++)
                {
                    int size = _transport.Receive(_chunk);
                    if (size == 0)
                    {
                        return;
                    }
                    _framer.Push(_chunk.AsSpan(0, size));
                }
            }
            catch (Exception error)
            {
                _end = error is IOException ? new SessionException(SessionError.Lost, error.Message, error) : error;
            }
        }

        /// <summary>Gives the next message. After the last, it throws why the connection ended.</summary>
        public bool TryRead(out Message message)
        {
            if (_early.Count > 0)
            {
                message = _early.Dequeue().View;
            }
            else if (!TryFrame(out message))
            {
                return false;
            }
            Received++;
            return true;
        }

        /// <summary>Is TryRead for the next MSG_AUTH. The messages before it are kept for TryRead.</summary>
        public bool TryReadReply(out Message reply)
        {
            while (TryFrame(out reply))
            {
                if (reply.Name == MSG_AUTH)
                {
                    Received++;
                    return true;
                }
                if (reply.Name == MSG_QUIT)
                {
                    throw new SessionException(SessionError.Quit, "the server quit");
                }
                _earlyBytes += reply.Wire.Length + HeldOverhead;
                if (_earlyBytes > MaxHeldBytes)
                {
                    throw new SessionException(SessionError.Limit, "the server sends much, and no reply to the login");
                }
                _early.Enqueue(reply.Store());
            }
            return false;
        }

        /// <summary>Hangs up with a MSG_QUIT, so that the server keeps no seat. It may follow a login that has had no reply.</summary>
        public void Quit()
        {
            if (!_isDisposed)
            {
                SendNotify(MSG_QUIT);
                Dispose();
            }
        }

        public void Dispose()
        {
            if (!_isDisposed)
            {
                _isDisposed = true;
                _transport.Dispose();
            }
        }

        private bool TryFrame(out Message message)
        {
            if (_framer.TryRead(out message))
            {
                Trace(message, sent: false);
                return true;
            }
            if (_end is not null)
            {
                ExceptionDispatchInfo.Capture(_end).Throw();
            }
            return false;
        }

        private void Trace(Message message, bool sent)
        {
            try
            {
                _options.Trace?.Invoke(message, sent);
            }
            catch (Exception error)
            {
                _options.OnError(error);
            }
        }
    }
}

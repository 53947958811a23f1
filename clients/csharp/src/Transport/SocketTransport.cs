namespace DuskMsg.Netcode
{
    using System;
    using System.IO;
    using System.Security.Authentication;
    using System.Threading;

    /// <summary>A transport over TCP, TLS or WebSocket.</summary>
    /// <remarks>
    /// Two threads of its own wait on the socket, one to connect and read and one to write. The game's thread only
    /// copies bytes to and from their queues.
    /// </remarks>
    internal sealed class SocketTransport : ITransport
    {
        private const int ChunkSize = 16 << 10;

        /// <summary>With this much unreceived, reading pauses, and the rest waits at the server.</summary>
        private const int MaxIncoming = 1 << 20;

        private static readonly TimeSpan ConnectTimeout = TimeSpan.FromSeconds(10);
        private static readonly TimeSpan CloseTimeout = TimeSpan.FromSeconds(2);

        private readonly ServerAddress _address;
        private readonly Thread _reader;
        private readonly Timer _deadline;
        private readonly CancellationTokenSource _ended = new();

        private readonly object _gate = new(); // guards the rest, and is never held across a call on the socket
        private readonly ByteQueue _incoming = new();
        private readonly ByteQueue _outgoing = new();
        private bool _isOpen;
        private bool _isClosing;
        private Exception? _end;

        /// <summary>Starts to connect to a tcp, tls, ws or wss address, whose fragment may have a certificate's pin.</summary>
        /// <exception cref="ArgumentException">It is no such address.</exception>
        public SocketTransport(Uri address)
        {
            _address = new ServerAddress(address);
            _deadline = new Timer(_ => End(new IOException($"{_address} didn't answer in time")));
            _deadline.Change(ConnectTimeout, Timeout.InfiniteTimeSpan);
            _reader = new Thread(ConnectAndRead) { IsBackground = true, Name = "DuskMsg reader" };
            _reader.Start();
        }

        public int Unsent
        {
            get
            {
                lock (_gate)
                {
                    return _outgoing.Length;
                }
            }
        }

        public void Send(ReadOnlySpan<byte> message)
        {
            lock (_gate)
            {
                if (_end is null && !_isClosing)
                {
                    _outgoing.Add(message);
                    Monitor.PulseAll(_gate);
                }
            }
        }

        public int Receive(Span<byte> buffer)
        {
            lock (_gate)
            {
                if (_incoming.Length == 0 && _end is not null)
                {
                    throw _end;
                }
                if (_incoming.Length >= MaxIncoming)
                {
                    Monitor.PulseAll(_gate);
                }
                return _incoming.MoveTo(buffer);
            }
        }

        /// <summary>Closes once all has gone out. A program that exits waits for that, for up to two seconds.</summary>
        public void Dispose()
        {
            lock (_gate)
            {
                if (_end is null && !_isClosing)
                {
                    _isClosing = true;
                    _reader.IsBackground = !_isOpen;
                    _deadline.Change(_isOpen ? CloseTimeout : TimeSpan.Zero, Timeout.InfiniteTimeSpan);
                    Monitor.PulseAll(_gate);
                }
            }
        }

        private void ConnectAndRead()
        {
            try
            {
                using ICarrier carrier = _address.IsWebSocket ? new WebSocketCarrier(_address) : new StreamCarrier(_address);
                carrier.Connect(_ended.Token);
                MarkOpen();
                new Thread(() => Write(carrier)) { IsBackground = true, Name = "DuskMsg writer" }.Start();
                var chunk = new byte[ChunkSize];
                for (int size = carrier.Read(chunk); size > 0; size = carrier.Read(chunk))
                {
                    Deliver(chunk.AsSpan(0, size));
                }
                End(new IOException($"{_address} closed the connection"));
            }
            catch (Exception error) when (error is AuthenticationException or InvalidDataException)
            {
                End(error);
            }
            catch (Exception error)
            {
                End(new IOException($"no connection to {_address}: {Printable.Quote(error.GetBaseException().Message)}", error));
            }
        }

        private void MarkOpen()
        {
            lock (_gate)
            {
                if (_end is null && !_isClosing)
                {
                    _isOpen = true;
                    _deadline.Change(Timeout.Infinite, Timeout.Infinite);
                }
            }
        }

        private void Deliver(ReadOnlySpan<byte> bytes)
        {
            lock (_gate)
            {
                while (_incoming.Length >= MaxIncoming && !_isClosing && _end is null)
                {
                    Monitor.Wait(_gate);
                }
                if (!_isClosing && _end is null)
                {
                    _incoming.Add(bytes);
                }
            }
        }

        private void Write(ICarrier carrier)
        {
            try
            {
                var buffer = new byte[ChunkSize];
                for (int size = TakeOutgoing(ref buffer); size > 0; size = TakeOutgoing(ref buffer))
                {
                    carrier.Write(buffer, size);
                }
                carrier.EndWriting();
            }
            catch (Exception)
            {
                // The reader meets the same break, but first gets what the server sent before it.
            }
        }

        /// <summary>Waits for messages and takes them all, so that none is split. It returns 0 if there will be no more.</summary>
        private int TakeOutgoing(ref byte[] buffer)
        {
            lock (_gate)
            {
                while (_outgoing.Length == 0 && !_isClosing && _end is null)
                {
                    Monitor.Wait(_gate);
                }
                if (buffer.Length < _outgoing.Length)
                {
                    buffer = new byte[2 * _outgoing.Length];
                }
                return _outgoing.MoveTo(buffer);
            }
        }

        private void End(Exception cause)
        {
            lock (_gate)
            {
                _end ??= cause;
                Monitor.PulseAll(_gate);
            }
            _deadline.Dispose();
            _ended.Cancel();
        }
    }
}

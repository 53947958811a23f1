using System;
using System.Collections.Concurrent;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace DuskMsg.Tests.Network
{
    /// <summary>A way to a server that a test can break.</summary>
    internal sealed class Wire : IDisposable
    {
        private readonly TcpListener _listener = new(IPAddress.Loopback, 0);
        private readonly ConcurrentQueue<Socket> _sockets = new();
        private readonly Uri _server;
        private volatile int _generation; // counts the cuts
        private volatile int _swallowing = -1; // the generation whose bytes are thrown away

        public Wire(string url)
        {
            _server = new Uri(url);
            _listener.Start();
            Url = url.Replace($":{_server.Port}", $":{((IPEndPoint)_listener.LocalEndpoint).Port}", StringComparison.Ordinal);
            Start(Accept);
        }

        public string Url { get; }

        /// <summary>Throws away all that arrives, until the next cut.</summary>
        public void Swallow() => _swallowing = _generation;

        /// <summary>Breaks each connection without a word. New ones get through.</summary>
        public void Cut()
        {
            _generation++;
            while (_sockets.TryDequeue(out Socket? socket))
            {
                socket.Dispose();
            }
        }

        public void Dispose()
        {
            _listener.Stop();
            Cut();
        }

        private static void Start(Action work) => new Thread(() =>
        {
            try
            {
                work();
            }
            catch (Exception error) when (error is SocketException or InvalidOperationException)
            {
                // It has been cut.
            }
        })
        { IsBackground = true }.Start();

        private void Accept()
        {
            while (true)
            {
                Socket near = _listener.AcceptSocket();
                var far = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
                far.Connect(_server.Host, _server.Port);
                near.NoDelay = true;
                _sockets.Enqueue(near);
                _sockets.Enqueue(far);
                int generation = _generation;
                Start(() => Copy(near, far, generation));
                Start(() => Copy(far, near, generation));
            }
        }

        private void Copy(Socket from, Socket to, int generation)
        {
            var buffer = new byte[16 << 10];
            for (int size = from.Receive(buffer); size > 0; size = from.Receive(buffer))
            {
                if (_swallowing != generation)
                {
                    to.Send(buffer, size, SocketFlags.None);
                }
            }
            to.Shutdown(SocketShutdown.Send);
        }
    }
}

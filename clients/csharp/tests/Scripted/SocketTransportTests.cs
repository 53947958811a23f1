using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Threading.Tasks;
using DuskMsg.Netcode;
using DuskMsg.Tests.Network;

namespace DuskMsg.Tests
{
    internal static class SocketTransportTests
    {
        public static void WhatWasSentBeforeDisposeArrivesAndSendingNeverWaits()
        {
            byte[] bytes = Noise(16 << 20);
            using var pair = new Pair("tcp");
            pair.Server.WriteByte(1);
            Bed.Until(() => { }, () => pair.Transport.Receive(new byte[1]) == 1);
            pair.Transport.Send(bytes); // more than the system holds, and nobody reads yet

            using var arrived = new MemoryStream();
            Task reading = Task.Run(() => pair.Server.CopyTo(arrived));
            Bed.Until(() => { }, () => arrived.Length == bytes.Length);
            pair.Transport.Send(bytes.AsSpan(0, 3));
            pair.Transport.Dispose();
            reading.Wait();
            Check.Equal(bytes.Length + 3, arrived.Length);
            Check.True(arrived.GetBuffer().AsSpan(0, bytes.Length).SequenceEqual(bytes));
        }

        public static void MoreThanItHoldsArrivesWholeBeforeTheEnd()
        {
            byte[] bytes = Noise(4 << 20);
            using var pair = new Pair("tcp");
            Task writing = Task.Run(() =>
            {
                pair.Server.Write(bytes);
                pair.Server.Dispose();
            });
            using var arrived = new MemoryStream();
            Check.Throws<IOException>(() => ReceiveAll(pair.Transport, arrived));
            writing.Wait();
            Check.True(arrived.ToArray().AsSpan().SequenceEqual(bytes));
        }

        public static void AWebServerThatOpensNoWebSocketIsNoConnection()
        {
            using var pair = new Pair("ws");
            pair.Server.Write(Encoding.ASCII.GetBytes("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"));
            string message = Check.Throws<IOException>(() => ReceiveAll(pair.Transport, Stream.Null)).Message;
            Check.True(message.StartsWith("no connection to ws://127.0.0.1:", StringComparison.Ordinal), message);
        }

        public static void DisposeHangsUpOnAHandshakeThatHasNoAnswer()
        {
            bool isMono = Type.GetType("Mono.Runtime") is not null; // whose WebSocket leaves that to the server
            foreach (string scheme in isMono ? new[] { "tls" } : new[] { "tls", "ws", "wss" })
            {
                using var pair = new Pair(scheme);
                pair.Server.ReadByte();
                pair.Transport.Dispose();
                Task closed = Task.Run(() => pair.Server.CopyTo(Stream.Null));
                Bed.Until(() => { }, () => closed.IsCompleted);
            }
        }

        private static byte[] Noise(int size)
        {
            var bytes = new byte[size];
            new Random(1).NextBytes(bytes);
            return bytes;
        }

        private static void ReceiveAll(SocketTransport transport, Stream to)
        {
            var buffer = new byte[64 << 10];
            Bed.Until(() => to.Write(buffer, 0, transport.Receive(buffer)), () => false);
        }

        /// <summary>A transport, and the server's end of its socket.</summary>
        private sealed class Pair : IDisposable
        {
            public Pair(string scheme)
            {
                var listener = new TcpListener(IPAddress.Loopback, 0);
                listener.Start();
                Transport = new SocketTransport(new Uri($"{scheme}://{listener.LocalEndpoint}"));
                Server = new NetworkStream(listener.AcceptSocket(), ownsSocket: true);
                listener.Stop();
            }

            public SocketTransport Transport { get; }

            public NetworkStream Server { get; }

            public void Dispose()
            {
                Transport.Dispose();
                Server.Dispose();
            }
        }
    }
}

using System;
using System.Collections.Generic;
using System.IO;
using DuskMsg.Netcode;

namespace DuskMsg.Tests
{
    /// <summary>Stands in for a client's server, network and clock.</summary>
    internal sealed class ScriptedServer : IDisposable
    {
        private Line? _line;

        public ScriptedServer(Protocol protocol, Action<ClientOptions>? adjust = null)
        {
            var options = new ClientOptions { Dial = Dial, Clock = () => Time, OnError = Errors.Add };
            adjust?.Invoke(options);
            Client = new Client(protocol, options);
        }

        public Client Client { get; }

        public TimeSpan Time { get; set; }

        public List<Exception> Errors { get; } = new();

        public Queue<string> Dialled { get; } = new();

        /// <summary>What the client has sent, unless it is null.</summary>
        public Queue<StoredMessage>? Written { get; set; } = new();

        /// <summary>The bytes that the client takes to be stuck on their way.</summary>
        public int Unsent { get; set; }

        public static byte[] Wire(Action<Writer> write)
        {
            var writer = new Writer();
            write(writer);
            return writer.Written.ToArray();
        }

        /// <summary>Has the client connect, and welcomes it with a seat and these features.</summary>
        public void LogIn(params string[] features)
        {
            Client.Connect("tls://server:1");
            Client.Poll();
            Welcome(features);
        }

        public void Welcome(params string[] features) => Send(writer =>
        {
            writer.BeginList(WireNames.MSG_AUTH);
            writer.About(1).WriteInt(WireNames.FIELD_AUTH_RESULT, WireNames.AUTH_LOGIN_OK);
            writer.WriteInt(WireNames.FIELD_AUTH_VERSION, 1);
            writer.WriteStrings(WireNames.FIELD_AUTH_FEATURES, features);
            writer.BeginList(WireNames.FIELD_AUTH_SEAT);
            writer.WriteString(WireNames.FIELD_SEAT_TOKEN, "token");
            writer.WriteInt(WireNames.FIELD_SEAT_KEEP, 30_000);
            writer.EndList();
            writer.EndList();
        });

        public void Send(Action<Writer> write) => Send(Wire(write));

        /// <summary>Gives the client bytes on its latest connection, and has it poll.</summary>
        public void Send(byte[] bytes)
        {
            _line!.Incoming.Add(bytes);
            Client.Poll();
        }

        public void Cut()
        {
            _line!.IsCut = true;
            Client.Poll();
        }

        public void Wait(double seconds)
        {
            Time += TimeSpan.FromSeconds(seconds);
            Client.Poll();
        }

        public void Dispose()
        {
            Client.Dispose();
            _line?.Dispose();
        }

        private Line Dial(Uri address)
        {
            Dialled.Enqueue(address.OriginalString);
            return _line = new Line(this);
        }

        private sealed class Line : ITransport
        {
            private readonly ScriptedServer _server;

            public Line(ScriptedServer server) => _server = server;

            public ByteQueue Incoming { get; } = new();

            public bool IsCut { get; set; }

            public int Unsent => _server.Unsent;

            public void Send(ReadOnlySpan<byte> message)
            {
                if (!IsCut)
                {
                    _server.Written?.Enqueue(Message.Parse(message).Store());
                }
            }

            public int Receive(Span<byte> buffer) => IsCut && Incoming.Length == 0 ? throw new IOException("cut") : Incoming.MoveTo(buffer);

            public void Dispose() => IsCut = true;
        }
    }
}

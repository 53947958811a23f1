namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using System.Diagnostics.CodeAnalysis;
    using System.IO;
    using System.Net.WebSockets;
    using System.Security.Cryptography;
    using System.Text;
    using System.Threading;

    /// <summary>A WebSocket, each of whose binary messages holds whole ones of ours.</summary>
    /// <remarks>It does the opening handshake itself, since Mono's ClientWebSocket can't be made to check a pin.</remarks>
    internal sealed class WebSocketCarrier : ICarrier
    {
        private const string Subprotocol = "dusk";
        private const int MaxResponseSize = 16 << 10;

        private readonly WebSocket _socket;

        public WebSocketCarrier(Stream stream, ServerAddress address)
        {
            Upgrade(stream, address);
            _socket = WebSocket.CreateFromStream(stream, isServer: false, Subprotocol, Timeout.InfiniteTimeSpan);
        }

        public int Read(byte[] buffer)
        {
            while (true)
            {
                WebSocketReceiveResult part = _socket.ReceiveAsync(new ArraySegment<byte>(buffer), default).GetAwaiter().GetResult();
                if (part.MessageType == WebSocketMessageType.Text)
                {
                    throw new InvalidDataException("the server sent a text frame");
                }
                if (part.MessageType == WebSocketMessageType.Close)
                {
                    if (_socket.State == WebSocketState.CloseReceived)
                    {
                        EndWriting();
                    }
                    return 0;
                }
                if (part.Count > 0)
                {
                    return part.Count;
                }
            }
        }

        public void Write(byte[] buffer, int size) =>
            _socket.SendAsync(new ArraySegment<byte>(buffer, 0, size), WebSocketMessageType.Binary, true, default).GetAwaiter().GetResult();

        public void EndWriting() => _socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", default).GetAwaiter().GetResult();

        public void Dispose() => _socket.Dispose();

        private static void Upgrade(Stream stream, ServerAddress address)
        {
            var nonce = new byte[16];
            RandomNumberGenerator.Fill(nonce);
            string key = Convert.ToBase64String(nonce);
            stream.Write(Encoding.ASCII.GetBytes(
                $"GET {address.PathAndQuery} HTTP/1.1\r\n" +
                $"Host: {address.Authority}\r\n" +
                "Connection: Upgrade\r\n" +
                "Upgrade: websocket\r\n" +
                "Sec-WebSocket-Version: 13\r\n" +
                $"Sec-WebSocket-Key: {key}\r\n" +
                $"Sec-WebSocket-Protocol: {Subprotocol}\r\n\r\n"));

            List<string> response = ReadResponse(stream);
            if (!response[0].StartsWith("HTTP/1.1 101", StringComparison.Ordinal))
            {
                throw new IOException($"want a WebSocket, but the answer is {Printable.Quote(response[0])}");
            }
            if (Header(response, "Sec-WebSocket-Accept:") != Acceptance(key) || Header(response, "Sec-WebSocket-Protocol:") != Subprotocol)
            {
                throw new IOException($"the server didn't accept a WebSocket with the subprotocol {Subprotocol}");
            }
        }

        /// <summary>Returns the lines up to the first empty one. It reads no further, since frames may follow at once.</summary>
        private static List<string> ReadResponse(Stream stream)
        {
            var lines = new List<string>();
            var line = new StringBuilder();
            for (int size = 0; size < MaxResponseSize; size++)
            {
                int next = stream.ReadByte();
                if (next < 0)
                {
                    throw new IOException("the server closed during the WebSocket's handshake");
                }
                if (next != '\n')
                {
                    line.Append((char)next);
                    continue;
                }
                lines.Add(line.ToString().Trim());
                line.Clear();
                if (lines[^1].Length == 0)
                {
                    return lines;
                }
            }
            throw new IOException($"the answer to the WebSocket's handshake has more than {MaxResponseSize} bytes");
        }

        private static string? Header(List<string> response, string prefix) =>
            response.Find(line => line.StartsWith(prefix, StringComparison.OrdinalIgnoreCase))?[prefix.Length..].Trim();

        [SuppressMessage("Security", "CA5350", Justification = "RFC 6455 prescribes SHA-1 here, where it guards no secret.")]
        private static string Acceptance(string key)
        {
            using var sha1 = SHA1.Create();
            return Convert.ToBase64String(sha1.ComputeHash(Encoding.ASCII.GetBytes(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")));
        }
    }
}

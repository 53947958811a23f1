namespace DuskMsg.Netcode
{
    using System;
    using System.IO;
    using System.Net.WebSockets;
    using System.Security.Authentication;
    using System.Threading;

    /// <summary>A WebSocket, each of whose binary messages holds whole ones of ours.</summary>
    internal sealed class WebSocketCarrier : ICarrier
    {
        private const string Subprotocol = "dusk";
        private const string PinIsUnchecked = "this runtime's WebSocket can't check a pin; dial tls:// instead";

        private readonly ServerAddress _address;
        private readonly ClientWebSocket _socket = new();

        public WebSocketCarrier(ServerAddress address) => _address = address;

        public void Connect(CancellationToken ended)
        {
            var check = new CertificateCheck(_address);
            _socket.Options.AddSubProtocol(Subprotocol);
            _socket.Options.KeepAliveInterval = TimeSpan.Zero; // a session has its own
            _socket.Options.RemoteCertificateValidationCallback = check.Accept;

            // Mono never calls the check, and goes by the system's trust alone. That must not pass for a pin.
            try
            {
                _socket.ConnectAsync(_address.WithoutPin, ended).GetAwaiter().GetResult();
            }
            catch (WebSocketException) when (check.Objection is not null)
            {
                throw check.Objection;
            }
            catch (WebSocketException error) when (_address.Pin is not null && error.InnerException is AuthenticationException)
            {
                throw new AuthenticationException(PinIsUnchecked, error);
            }
            if (_address.Pin is not null && !check.HasAccepted)
            {
                throw new AuthenticationException(PinIsUnchecked);
            }

            if (_socket.SubProtocol != Subprotocol)
            {
                throw new IOException($"the server didn't accept the subprotocol {Subprotocol}");
            }
            ended.Register(_socket.Abort);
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
    }
}

namespace DuskMsg.Netcode
{
    using System.IO;
    using System.Net.Security;
    using System.Net.Sockets;

    /// <summary>TCP or TLS, where messages follow each other with nothing between.</summary>
    internal sealed class StreamCarrier : ICarrier
    {
        private readonly Stream _stream;
        private readonly Socket _socket;

        public StreamCarrier(Stream stream, Socket socket)
        {
            _stream = stream;
            _socket = socket;
        }

        public int Read(byte[] buffer) => _stream.Read(buffer, 0, buffer.Length);

        public void Write(byte[] buffer, int size) => _stream.Write(buffer, 0, size);

        public void EndWriting()
        {
            (_stream as SslStream)?.ShutdownAsync().GetAwaiter().GetResult();
            _socket.Shutdown(SocketShutdown.Send);
        }

        public void Dispose() => _stream.Dispose();
    }
}

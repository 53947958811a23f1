namespace DuskMsg.Netcode
{
    using System;
    using System.IO;
    using System.Net.Security;
    using System.Net.Sockets;
    using System.Threading;

    /// <summary>TCP or TLS, where messages follow each other with nothing between.</summary>
    internal sealed class StreamCarrier : ICarrier
    {
        private readonly ServerAddress _address;
        private TcpClient? _tcp;
        private Stream _stream = Stream.Null;

        public StreamCarrier(ServerAddress address) => _address = address;

        public void Connect(CancellationToken ended)
        {
            _tcp = new TcpClient(_address.Host, _address.Port);
            ended.Register(_tcp.Dispose);
            _tcp.NoDelay = true;
            _stream = _tcp.GetStream();
            if (_address.IsEncrypted)
            {
                Encrypt();
            }
        }

        public int Read(byte[] buffer) => _stream.Read(buffer, 0, buffer.Length);

        public void Write(byte[] buffer, int size) => _stream.Write(buffer, 0, size);

        public void EndWriting()
        {
            (_stream as SslStream)?.ShutdownAsync().GetAwaiter().GetResult();
            _tcp?.Client.Shutdown(SocketShutdown.Send);
        }

        public void Dispose()
        {
            _stream.Dispose();
            _tcp?.Dispose();
        }

        private void Encrypt()
        {
            var check = new CertificateCheck(_address);
            var tls = new SslStream(_stream, leaveInnerStreamOpen: false, check.Accept);
            _stream = tls;
            try
            {
                tls.AuthenticateAsClient(_address.Host);
            }
            catch (Exception error)
            {
                throw (Exception?)check.Objection ?? new IOException("the TLS handshake failed", error);
            }
        }
    }
}

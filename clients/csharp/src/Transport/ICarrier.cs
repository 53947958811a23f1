namespace DuskMsg.Netcode
{
    using System;
    using System.Threading;

    /// <summary>How a socket carries messages. Its calls block: one thread reads, while another writes.</summary>
    internal interface ICarrier : IDisposable
    {
        /// <summary>Comes before any read or write. The token breaks the connection, and so ends the calls that wait.</summary>
        /// <exception cref="System.Security.Authentication.AuthenticationException">The server's certificate won't do.</exception>
        void Connect(CancellationToken ended);

        /// <summary>Returns how many bytes it has read, or 0 once the server has closed.</summary>
        int Read(byte[] buffer);

        /// <summary>Writes whole messages.</summary>
        void Write(byte[] buffer, int size);

        /// <summary>Tells the server that no more will come.</summary>
        void EndWriting();
    }
}

namespace DuskMsg.Netcode
{
    using System;

    /// <summary>How an open socket carries messages. Its calls block: one thread reads, while another writes.</summary>
    internal interface ICarrier : IDisposable
    {
        /// <summary>Returns how many bytes it has read, or 0 once the server has closed.</summary>
        int Read(byte[] buffer);

        /// <summary>Writes whole messages.</summary>
        void Write(byte[] buffer, int size);

        /// <summary>Tells the server that no more will come.</summary>
        void EndWriting();
    }
}

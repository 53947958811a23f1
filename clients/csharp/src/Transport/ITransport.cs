namespace DuskMsg.Netcode
{
    using System;

    /// <summary>One connection to a server, which carries bytes reliably and in order. No member may block.</summary>
    /// <remarks>
    /// A client uses it from one thread. After Dispose, what has been sent should still go out.
    /// To bring your own, set <see cref="ClientOptions.Dial"/>.
    /// </remarks>
    public interface ITransport : IDisposable
    {
        /// <summary>How many of the bytes that were sent have yet to leave.</summary>
        int Unsent { get; }

        /// <summary>Queues a copy of one whole message, even while still connecting. After the end it does nothing.</summary>
        void Send(ReadOnlySpan<byte> message);

        /// <summary>Moves bytes that have arrived into a buffer, and returns how many, which may be 0.</summary>
        /// <exception cref="System.IO.IOException">
        /// The connection couldn't be made or has ended, and all that it brought has been received. The client may dial
        /// again after this exception, and gives up after any other.
        /// </exception>
        int Receive(Span<byte> buffer);
    }
}

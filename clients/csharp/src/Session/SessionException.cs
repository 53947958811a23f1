namespace DuskMsg.Netcode
{
    using System;

    /// <summary>Why a login failed or a session ended.</summary>
    public enum SessionError
    {
        /// <summary>This end quit.</summary>
        Closed,
        /// <summary>The server quit, and gave no reason.</summary>
        Quit,
        /// <summary>The exception is a <see cref="RefusalException"/>.</summary>
        Refused,
        /// <summary>The server has sent the player to another, and the client follows.</summary>
        Redirected,
        /// <summary>The connection couldn't be made, or broke.</summary>
        Lost,
        /// <summary>The server fell silent.</summary>
        Timeout,
        /// <summary>There is no resuming, though a new login may succeed.</summary>
        SeatLost,
        /// <summary>The option of that name threw the inner exception.</summary>
        Credentials,
        /// <summary>The server is too old.</summary>
        Version,
        /// <summary>A login's questions were declined, or an answer isn't among its options.</summary>
        Answer,
        /// <summary>A redirect was one too many in a row, or led to an address that the client must not or can't dial.</summary>
        BadRedirect,
        /// <summary>The server sent more than a client holds.</summary>
        Limit,
    }

    /// <summary>The failure of a login, or the end of a session.</summary>
    public class SessionException : Exception
    {
        internal SessionException(SessionError code, string detail, Exception? cause = null)
            : base($"session: {detail}", cause) => Code = code;

        /// <summary>The cause.</summary>
        public SessionError Code { get; }

        /// <summary>Reports whether an exception is the network's doing, so that another connection may fare better.</summary>
        internal static bool IsBreak(Exception error) => error is SessionException { Code: SessionError.Lost or SessionError.Timeout };
    }

    /// <summary>A server's no: to a login, to a wish for a room, or to the rest of a session.</summary>
    public sealed class RefusalException : SessionException
    {
        /// <summary>Makes one for <see cref="ClientOptions.Credentials"/> to throw.</summary>
        public RefusalException(string reason, TimeSpan retryAfter = default)
            : this(reason, retryAfter, WireNames.AUTH_LOGIN_FAILED)
        {
        }

        internal RefusalException(string reason, TimeSpan retryAfter, int result)
            : base(SessionError.Refused, $"the server says {Printable.Quote(reason)}")
        {
            Reason = reason;
            RetryAfter = retryAfter;
            Result = result;
        }

        /// <summary>For the player to read.</summary>
        public string Reason { get; }

        /// <summary>Above zero, the same may succeed after this long.</summary>
        public TimeSpan RetryAfter { get; }

        /// <summary>1 for a failure, 2 if the name exists, and 3 if there were questions and nobody to answer them.</summary>
        public int Result { get; }
    }

    /// <summary>Ends a session whose server has sent the player to another.</summary>
    internal sealed class RedirectException : SessionException
    {
        public RedirectException(string address, byte[] ticket)
            : base(SessionError.Redirected, $"redirected to {Printable.Quote(address)}")
        {
            Address = address;
            Ticket = ticket;
        }

        /// <summary>The other server's URL.</summary>
        public string Address { get; }

        public byte[] Ticket { get; }
    }
}

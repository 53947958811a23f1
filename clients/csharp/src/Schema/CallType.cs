namespace DuskMsg
{
    using System.Collections.Generic;

    /// <summary>A request that is answered. The id of the two messages pairs them.</summary>
    public sealed class CallType<TRequest, TResult, TFailure>
        where TResult : class
        where TFailure : class
    {
        /// <summary>For generated code.</summary>
        public CallType(MessageType<About<TRequest>> request, MessageType<About<Reply<TResult, TFailure>>> reply)
        {
            Request = request;
            Reply = reply;
        }

        /// <summary>What the client sends.</summary>
        internal MessageType<About<TRequest>> Request { get; }

        /// <summary>What the server answers.</summary>
        public MessageType<About<Reply<TResult, TFailure>>> Reply { get; }
    }

    /// <summary>How a call ended. At most one outcome is set, and none if a newer server has some other.</summary>
    public sealed class Reply<TResult, TFailure>
        where TResult : class
        where TFailure : class
    {
        /// <summary>It succeeded.</summary>
        public TResult? Result { get; set; }

        /// <summary>It failed in the way that the schema declares.</summary>
        public TFailure? Failure { get; set; }

        /// <summary>It failed in some other way.</summary>
        public string? Error { get; set; }

        /// <summary>What a newer peer sent, to be sent on.</summary>
        public List<StoredMessage>? UnknownFields { get; set; }
    }

    /// <summary>The failure of a call that declares none. It has no instances.</summary>
    public sealed class NoFailure
    {
        private NoFailure()
        {
        }
    }
}

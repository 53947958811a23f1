namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>A call that had no result.</summary>
    public class CallException : Exception
    {
        internal CallException(string label, string code)
            : base($"session: call {label}: {Printable.Quote(code)}") => Code = code;

        /// <summary>The server's word, such as "unhandled", "limit" or "moved". It is "deadline" if no reply came in time.</summary>
        public string Code { get; }
    }

    /// <summary>The game's no to a call. Its code is "failure".</summary>
    public sealed class CallFailedException<TFailure> : CallException
    {
        internal CallFailedException(string label, TFailure failure)
            : base(label, "failure") => Failure = failure;

        /// <summary>The value after "fails" in the call's declaration.</summary>
        public TFailure Failure { get; }
    }

    /// <summary>The calls of one session that wait for their replies.</summary>
    /// <remarks>Ending a task may run the game's code, which may make more calls. So each is first taken off the list.</remarks>
    internal sealed class PendingCalls
    {
        private readonly Client _client;
        private readonly Session _session;
        private readonly List<IPending> _pending = new();
        private readonly Writer _writer = new();
        private long _lastId;

        public PendingCalls(Client client, Session session)
        {
            _client = client;
            _session = session;
        }

        private interface IPending
        {
            bool IsAnsweredBy(Message message);

            bool IsOver(TimeSpan now);

            void Answer(Message reply, Limits limits);

            /// <summary>Ends a call that is over.</summary>
            void Expire();

            void Fail(Exception cause);
        }

        public Task<TResult> Make<TRequest, TResult, TFailure>(
            CallType<TRequest, TResult, TFailure> call,
            TRequest request,
            TimeSpan timeout,
            CancellationToken cancellation)
            where TResult : class
            where TFailure : class
        {
            _writer.Clear();
            call.Request.Encode(_writer, new About<TRequest>(_lastId + 1, request));
            _lastId++;
            var pending = new Pending<TResult, TFailure>(call.Request.Label, call.Reply, _lastId, _client.Now, timeout, cancellation);
            _pending.Add(pending);
            _session.Send(_writer.Written);
            return pending.Task;
        }

        /// <summary>Reports whether a message was the reply to one of them.</summary>
        public bool TryAnswer(Message message)
        {
            for (int i = 0; i < _pending.Count; i++)
            {
                if (_pending[i].IsAnsweredBy(message))
                {
                    Take(i).Answer(message, _client.Options.Limits);
                    return true;
                }
            }
            return false;
        }

        public void Poll()
        {
            // Backward, so that a call which is made meanwhile waits for the next poll.
            for (int i = _pending.Count - 1; i >= 0; i--)
            {
                if (_pending[i].IsOver(_client.Now))
                {
                    Take(i).Expire();
                }
            }
        }

        public void FailAll(Exception cause)
        {
            while (_pending.Count > 0)
            {
                Take(0).Fail(cause);
            }
        }

        private IPending Take(int index)
        {
            IPending call = _pending[index];
            _pending.RemoveAt(index);
            return call;
        }

        private sealed class Pending<TResult, TFailure> : TaskCompletionSource<TResult>, IPending
            where TResult : class
            where TFailure : class
        {
            private readonly string _label;
            private readonly MessageType<About<Reply<TResult, TFailure>>> _reply;
            private readonly long _id;
            private readonly TimeSpan _madeAt;
            private readonly TimeSpan _timeout;
            private readonly CancellationToken _cancellation;

            public Pending(
                string label,
                MessageType<About<Reply<TResult, TFailure>>> reply,
                long id,
                TimeSpan madeAt,
                TimeSpan timeout,
                CancellationToken cancellation)
            {
                _label = label;
                _reply = reply;
                _id = id;
                _madeAt = madeAt;
                _timeout = timeout == Timeout.InfiniteTimeSpan ? TimeSpan.MaxValue : timeout;
                _cancellation = cancellation;
            }

            public bool IsAnsweredBy(Message message) => message.Name == _reply.Name && message.Id == _id;

            public bool IsOver(TimeSpan now) => _cancellation.IsCancellationRequested || now - _madeAt >= _timeout;

            public void Answer(Message reply, Limits limits)
            {
                Reply<TResult, TFailure> outcome;
                try
                {
                    outcome = _reply.Decode(reply.Wire, null, Sender.Server, limits).Value;
                }
                catch (DuskException error)
                {
                    Fail(error);
                    return;
                }
                if (outcome.Result is not null)
                {
                    SetResult(outcome.Result);
                }
                else if (outcome.Failure is not null)
                {
                    Fail(new CallFailedException<TFailure>(_label, outcome.Failure));
                }
                else
                {
                    Fail(new CallException(_label, outcome.Error ?? "internal"));
                }
            }

            public void Expire()
            {
                if (_cancellation.IsCancellationRequested)
                {
                    TrySetCanceled(_cancellation);
                }
                else
                {
                    Fail(new CallException(_label, "deadline"));
                }
            }

            public void Fail(Exception cause) => SetException(cause);
        }
    }
}

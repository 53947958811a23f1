namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using System.Diagnostics;
    using System.Linq;
    using System.Threading.Tasks;

    /// <summary>Sees a message that was sent, or else received.</summary>
    public delegate void MessageTrace(Message message, bool sent);

    /// <summary>How a <see cref="Netcode.Client"/> logs in and stays in. The client takes a copy.</summary>
    public sealed class ClientOptions
    {
        private static readonly Stopwatch Uptime = Stopwatch.StartNew();

        /// <summary>Who logs in.</summary>
        public string Player { get; set; } = "";

        /// <summary>A password or a token.</summary>
        public string Pass { get; set; } = "";

        /// <summary>Gives the player and pass anew for each attempt at a first address: a token that expires, say.</summary>
        /// <remarks>What it throws fails only that attempt, but a <see cref="RefusalException"/> counts as the server's would.</remarks>
        public Func<Task<(string Player, string Pass)>>? Credentials { get; set; }

        /// <summary>Names the program.</summary>
        public string Client { get; set; } = "";

        /// <summary>The application's own fields of a login, with names from 32 up.</summary>
        public IReadOnlyList<StoredMessage> Fields { get; set; } = Array.Empty<StoredMessage>();

        /// <summary>The application's own words for what the client can do.</summary>
        public IReadOnlyList<string> Features { get; set; } = Array.Empty<string>();

        /// <summary>Refuses older servers.</summary>
        public int MinVersion { get; set; }

        /// <summary>Answers a login's questions. Without it, a login that has any is refused.</summary>
        public Answerer? Answer { get; set; }

        /// <summary>Answers questions during play. Without it they are declined.</summary>
        public Answerer? Query { get; set; }

        /// <summary>Takes text by template, if the server has that.</summary>
        public Phrases? Phrases { get; set; }

        /// <summary>Whether to log in again after a failure that may pass. If not, there is only resuming and redirects.</summary>
        public bool Redial { get; set; } = true;

        /// <summary>How long to try for the seat after a lost connection, if the server keeps it so long. Zero is not at all.</summary>
        public TimeSpan Keep { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>How many bytes of reliable messages are kept for a resume.</summary>
        public int Buffer { get; set; } = 1 << 20;

        /// <summary>How many redirects are followed in a row.</summary>
        public int Redirects { get; set; } = 4;

        /// <summary>Bounds the wait for each reply to a login.</summary>
        public TimeSpan LoginTimeout { get; set; } = TimeSpan.FromMinutes(2);

        /// <summary>After how much silence the server is probed.</summary>
        public TimeSpan PingAfter { get; set; } = TimeSpan.FromSeconds(15);

        /// <summary>How long it then has to answer.</summary>
        public TimeSpan PingTimeout { get; set; } = TimeSpan.FromSeconds(15);

        /// <summary>The first wait between two attempts. It doubles with each.</summary>
        public TimeSpan MinBackoff { get; set; } = TimeSpan.FromMilliseconds(250);

        /// <summary>The longest. Those of a resume also stay within 2 seconds.</summary>
        public TimeSpan MaxBackoff { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>On each message from the server.</summary>
        public Limits Limits { get; set; }

        /// <summary>Hears of a message that was dropped as invalid, and of what a handler throws. By default that is printed.</summary>
        public Action<Exception> OnError { get; set; } = PrintError;

        /// <summary>Sees every message, with its secrets. For one that the game sends, it runs inside that call.</summary>
        public MessageTrace? Trace { get; set; }

        /// <summary>Starts a connection. It throws <see cref="ArgumentException"/> for an address that it can't dial.</summary>
        public Func<Uri, ITransport> Dial { get; set; } = address => new SocketTransport(address);

        /// <summary>Gives the time since any fixed moment. It must never run backward.</summary>
        public Func<TimeSpan> Clock { get; set; } = SystemClock;

        internal static TimeSpan SystemClock() => Uptime.Elapsed;

        internal static void PrintError(Exception error) => Console.Error.WriteLine(error);

        internal ClientOptions CheckedCopy()
        {
            Require(!Features.Contains("deflate"), "this client can't offer compression");
            Require(Fields.All(field => field.View.Name >= WireNames.FirstApplicationField), "the names of a login's own fields start at 32");
            Require(Keep >= TimeSpan.Zero && Buffer >= 0 && Redirects >= 0, "Keep, Buffer and Redirects can't be negative");
            Require(
                new[] { LoginTimeout, PingAfter, PingTimeout, MinBackoff, MaxBackoff }.All(wait => wait > TimeSpan.Zero),
                "LoginTimeout, PingAfter, PingTimeout, MinBackoff and MaxBackoff must be above zero");
            return (ClientOptions)MemberwiseClone();
        }

        private static void Require(bool condition, string rule)
        {
            if (!condition)
            {
                throw new ArgumentException($"session: {rule}");
            }
        }
    }
}

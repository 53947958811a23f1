using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using DuskMsg.Netcode;

namespace DuskMsg.Tests.Network
{
    /// <summary>The players of one test, on the Go server of package servertest. At its end, none may have an error left.</summary>
    internal sealed class Bed : IDisposable
    {
        private static readonly TimeSpan Patience = TimeSpan.FromSeconds(25); // less than a server keeps a seat, so a quit that is lost shows

        private readonly List<Player> _players = new();
        private readonly List<Wire> _wires = new();

        public Bed([CallerMemberName] string test = "") => Room = test[..Math.Min(test.Length, 64)];

        public static string Url => Environment.GetEnvironmentVariable("DUSK_SERVER") ?? throw new InvalidOperationException("run this by go test");

        /// <summary>One that no other test uses.</summary>
        public string Room { get; }

        public static void Until(Action frame, Func<bool> condition)
        {
            var waited = Stopwatch.StartNew();
            while (!condition())
            {
                Check.True(waited.Elapsed < Patience, "it never came to that");
                Thread.Sleep(1);
                frame();
            }
        }

        /// <summary>Prints "joined", or why a login fails.</summary>
        public static void TryLogIn(string url)
        {
            using var bed = new Bed();
            Player player = bed.NewPlayer();
            player.Client.Connect(url);
            bed.Until(() => player.Client.Session is not null || player.Failure is not null);
            Console.Write(player.Failure?.Message ?? "joined");
        }

        public void Until(Func<bool> condition) => Until(() => _players.ForEach(player => player.Client.Poll()), condition);

        public T Await<T>(Task<T> task)
        {
            Until(() => task.IsCompleted);
            return task.GetAwaiter().GetResult();
        }

        public Wire NewWire()
        {
            _wires.Add(new Wire(Url));
            return _wires[^1];
        }

        public Player NewPlayer(Action<ClientOptions>? adjust = null)
        {
            _players.Add(new Player(this, adjust));
            return _players[^1];
        }

        /// <summary>Returns a player that has a session, or throws why there is none.</summary>
        public Player LogIn(Action<ClientOptions>? adjust = null, string? url = null)
        {
            Player player = NewPlayer(adjust);
            player.Client.Connect(url ?? Url);
            Until(() => player.Client.Session is not null || player.Failure is not null);
            return player.Failure is null ? player : throw player.Failure;
        }

        /// <summary>Returns a player that is in the room of this test, and has its world.</summary>
        public Player Racer(Action<ClientOptions>? adjust = null, string? url = null)
        {
            Player player = LogIn(adjust, url);
            player.Rooms.Join(Room, "race");
            Until(() => player.Mirror.IsSynced);
            return player;
        }

        public void Dispose()
        {
            _players.ForEach(player => player.Dispose());
            _wires.ForEach(wire => wire.Dispose());
            Check.Sequence(Array.Empty<Exception>(), _players.SelectMany(player => player.Errors));
        }
    }
}

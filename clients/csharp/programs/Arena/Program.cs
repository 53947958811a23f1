using System;
using System.Threading;
using System.Threading.Tasks;
using DuskMsg.Netcode;

namespace Arena
{
    /// <summary>Logs in to a server of examples/arena, and flies a ship there until Enter is pressed.</summary>
    internal static class Program
    {
        private static readonly TimeSpan Frame = TimeSpan.FromMilliseconds(8);

        private static int Main(string[] args)
        {
            if (args.Length != 1 || !Uri.TryCreate(args[0], UriKind.Absolute, out _))
            {
                Console.Error.WriteLine("usage: Arena URL, as printed by: arena serve --listen tls://127.0.0.1:7424");
                return 2;
            }

            using var client = new Client(Schema.Protocol, new ClientOptions { Player = "Sharp" });
            var rooms = new Rooms(client);
            var pilot = new Autopilot(client);
            Exception? failure = null;
            client.Away += _ => Console.WriteLine("The connection is lost.");
            client.Back += () => Console.WriteLine("Back in the seat.");
            client.Retrying += (cause, wait) => Console.WriteLine($"{cause.Message}; trying again in {wait.TotalSeconds:0.0} s");
            client.Failed += cause => failure = cause;
            rooms.Refused += refusal => failure = refusal;
            rooms.Entered += entry => Console.WriteLine(entry.IsLobby ? "In the lobby." : "In the arena. Press Enter to leave.");
            rooms.Join("arena", kind: "arena");
            client.Connect(args[0]);

            // With no keyboard, as under a service manager, it plays on.
            Task<string?> line = Task.Run(() => (string?)Console.ReadLine());
            while (failure is null && !(line.IsCompleted && line.Result is not null))
            {
                client.Poll();
                pilot.Update();
                Thread.Sleep(Frame);
            }
            if (failure is not null)
            {
                Console.Error.WriteLine(failure.Message);
            }
            return failure is null ? 0 : 1;
        }
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using DuskMsg.Netcode;
using Track;
using static DuskMsg.Netcode.WireNames;

namespace DuskMsg.Tests
{
    /// <summary>What takes a server that misbehaves, or a clock that a test sets.</summary>
    internal static class ClientTests
    {
        public static void HandlersAndTasksRunOnlyInsidePoll()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            server.LogIn();
            Exception? cause = null;
            server.Client.Left += error => cause = error;
            Task call = server.Client.CallAsync(Calls.Buy, new Buy());
            server.Client.Quit();
            Check.Equal(MSG_QUIT, server.Written!.Last().View.Name);
            Check.True(cause is null && !call.IsCompleted);
            server.Client.Poll();
            Check.Equal(SessionError.Closed, CodeOf(cause));
            Check.Equal(cause, call.Exception!.InnerException);
        }

        public static void AHandlerMayQuitAndConnectButNotPoll()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            var events = new List<string>();
            server.Client.Joined += _ => events.Add("joined");
            server.Client.Left += _ => events.Add("left");
            server.Client.On(Messages.Count, _ =>
            {
                events.Add("count");
                server.Client.Quit();
                server.Client.Connect("tcp://other:1");
                server.Client.Poll();
            });
            server.LogIn();
            server.Send(writer =>
            {
                Messages.Count.Encode(writer, 1);
                Messages.Count.Encode(writer, 2);
            });
            server.Client.Poll();
            server.Welcome();
            Check.Equal("joined count left joined", string.Join(" ", events));
            Check.True(server.Errors.Single() is InvalidOperationException);
        }

        public static void AFloodIsSpreadOverFrames()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            int heard = 0;
            server.Client.On(Messages.Count, _ => heard++);
            server.LogIn();
            byte[] one = Messages.Count.Encode(1).Wire.ToArray();
            server.Send(Enumerable.Repeat(one, 50_000).SelectMany(bytes => bytes).ToArray());
            Check.Equal((256 << 10) / one.Length, heard);
            server.Client.Poll();
            Check.Equal(50_000, heard);
        }

        public static void BytesThatAreNoMessageEndTheSession()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            server.LogIn("resume");
            server.Send(new byte[] { 63, 0 });
            Check.Equal(ErrorCode.UnknownType, ((DuskException)server.Errors.Single()).Code);
            Check.True(server.Client.Session is null);
        }

        public static void AServerThatFallsSilentIsFoundOutButAGameThatStallsIsNotBlamed()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            Exception? cause = null;
            server.Client.Away += error => cause = error;
            server.LogIn("resume", "echo");
            server.Send(writer => writer.WriteInt(MSG_ECHO, 1));
            server.Wait(600);
            server.Wait(14);
            Check.True(cause is null);
            server.Wait(1);
            Check.Equal(SessionError.Timeout, CodeOf(cause));
        }

        public static void ASeatIsGivenUpWhenItsTimeHasPassed()
        {
            using var server = new ScriptedServer(Schema.Protocol, options => options.Redial = false);
            server.LogIn("resume");
            server.Cut();
            while (server.Errors.Count == 0 && server.Time.TotalSeconds < 60)
            {
                server.Wait(0.25);
            }
            Check.Equal(SessionError.SeatLost, CodeOf(server.Errors.Single()));
            Check.True(server.Time.TotalSeconds is >= 30 and < 38 && server.Dialled.Count > 4, $"{server.Dialled.Count} dials in {server.Time}");
        }

        public static void AServerThatStopsReadingLosesUnreliableMessagesAndThenItsConnection()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            server.LogIn("resume");
            server.Unsent = 100_000;
            Check.True(!server.Client.Send(Messages.Count.Encode(1).View, unreliable: true));
            Check.True(server.Client.Send(Messages.Count, 1));
            server.Unsent = 5 << 20;
            server.Client.Send(Messages.Count, 2);
            server.Client.Poll();
            Check.True(server.Client.Session!.IsAway);
        }

        public static void ALoginWithNoReplyTimesOutAndOneWithAFloodIsGivenUp()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            server.Client.Connect("tcp://server:1");
            server.Client.Poll();
            server.Wait(120);
            server.Client.Connect("tcp://server:1");
            server.Client.Poll();
            for (int i = 0; i < 50; i++)
            {
                server.Send(writer => writer.WriteBytes(9, new byte[100_000]));
            }
            Check.Sequence(new[] { SessionError.Timeout, SessionError.Limit }, server.Errors.Select(CodeOf));
        }

        public static void ARedirectMayNotDropEncryption()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            server.Client.Connect("tls://server:1");
            server.Client.Poll();
            server.Send(writer =>
            {
                writer.BeginList(MSG_AUTH);
                writer.About(-1).WriteInt(FIELD_AUTH_RESULT, AUTH_LOGIN_FAILED);
                writer.WriteString(FIELD_AUTH_ADDRESS, "tcp://server:2/\n");
                writer.EndList();
            });
            server.Wait(60);
            Check.Equal("session: no way from tls to \"tcp://server:2/\\u000a\"", server.Errors.Single().Message);
            Check.Equal(1, server.Dialled.Count);
        }

        public static void AQueryIsWithdrawnWhenTheServerStopsWaiting()
        {
            CancellationToken token = default;
            using var server = new ScriptedServer(Schema.Protocol, options => options.Query = (_, withdrawn) =>
            {
                token = withdrawn;
                return new TaskCompletionSource<IReadOnlyList<string>?>().Task;
            });
            server.LogIn();
            server.Send(writer => Messages.QueryFromServer.Encode(writer, new(1, new() { [0] = new Query { Timeout = 5000 } })));
            server.Wait(4);
            Check.True(token.CanBeCanceled && !token.IsCancellationRequested);
            server.Wait(1);
            Check.True(token.IsCancellationRequested);
        }

        public static void AnEnvelopeIsHandledOnlyInItsVisit()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            var heard = new List<string>();
            new Rooms(server.Client).Entered += entry => heard.Add(entry.Name);
            server.Client.On(Messages.Aside, heard.Add);
            server.LogIn("rooms");
            server.Send(Envelope(1, "early"));
            server.Send(Envelope(0, "in the lobby"));
            server.Send(RoomMessage(1, FIELD_ROOM_ENTERED, writer => writer.WriteString(FIELD_ENTERED_NAME, "hall")));
            server.Send(Envelope(0, "late"));
            Check.Equal("in the lobby, hall, early", string.Join(", ", heard));

            byte[] large = Envelope(2, new string('x', 60_000));
            for (int i = 0; i < 80; i++)
            {
                server.Send(large);
            }
            Check.Equal(SessionError.Limit, CodeOf(server.Errors.Single()));
        }

        public static void QuittingBetweenTwoSessionsForgetsTheRoom()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            var rooms = new Rooms(server.Client);
            rooms.Join("hall", password: "barley");
            server.LogIn("rooms");
            Check.Equal(MSG_ROOM, server.Written!.Last().View.Name);
            server.Cut();
            server.Client.Quit();
            server.LogIn("rooms");
            Check.Equal(MSG_AUTH, server.Written!.Last().View.Name);
        }

        public static void CredentialsThatFailCostOneAttemptAndARefusalThereIsFinal()
        {
            var offline = new InvalidOperationException("offline");
            var banned = new RefusalException("Banned.");
            var fetches = new Queue<Func<Task<(string, string)>>>();
            fetches.Enqueue(() => Task.FromResult(("ada", "token")));
            fetches.Enqueue(() => throw offline);
            fetches.Enqueue(() => Task.FromException<(string, string)>(offline));
            fetches.Enqueue(() => throw banned);
            using var server = new ScriptedServer(Schema.Protocol, options => options.Credentials = () => fetches.Dequeue()());
            var causes = new List<Exception>();
            server.Client.Retrying += (cause, _) => causes.Add(cause);
            server.LogIn();
            server.Cut();
            for (int i = 0; i < 5; i++)
            {
                server.Wait(30);
            }
            Check.Equal(banned, server.Errors.Single());
            Check.Sequence(new[] { SessionError.Lost, SessionError.Credentials, SessionError.Credentials }, causes.Select(CodeOf));
            Check.Equal(offline, causes[1].InnerException);
        }

        public static void QuittingDuringALoginFreesTheSeat()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            server.Client.Connect("tcp://server:1");
            server.Client.Poll();
            server.Client.Quit();
            server.Client.Quit();
            Check.Sequence(new[] { MSG_AUTH, MSG_QUIT }, server.Written!.Select(message => message.View.Name));
        }

        public static void QuittingDuringAResumeFreesTheSeatButOneThatTimesOutDoesNot()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            server.LogIn("resume");
            server.Cut();
            server.Written!.Clear();
            server.Wait(1);
            server.Wait(5);
            server.Wait(1);
            server.Client.Quit();
            Check.Sequence(new[] { MSG_AUTH, MSG_AUTH, MSG_QUIT }, server.Written.Select(message => message.View.Name));
        }

        public static void AWelcomeThatIsRejectedFreesTheSeat()
        {
            using var server = new ScriptedServer(Schema.Protocol, options => options.MinVersion = 2);
            server.LogIn("resume");
            Check.Equal(SessionError.Version, CodeOf(server.Errors.Single()));
            Check.Equal(MSG_QUIT, server.Written!.Last().View.Name);
        }

        public static void QuittingAtASessionsEndIsTheLastThatIsHeard()
        {
            foreach (bool redial in new[] { true, false })
            {
                using var server = new ScriptedServer(Schema.Protocol, options => options.Redial = redial);
                server.Client.Left += _ => server.Client.Quit();
                server.Client.Retrying += (cause, _) => server.Errors.Add(cause);
                server.LogIn();
                server.Cut();
                server.Wait(60);
                Check.Sequence(Array.Empty<Exception>(), server.Errors);
                Check.Equal(1, server.Dialled.Count);
            }
        }

        public static void AnInputThatCanHoldASecretIsRefused()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            Check.Throws<ArgumentException>(() => new Mirror(server.Client).Input(Messages.AuthFromClient, new()));
        }

        public static void MistakesAreRefusedAtOnce()
        {
            using var server = new ScriptedServer(Schema.Protocol);
            Check.Throws<ArgumentException>(() => server.Client.Send(Messages.Say, "hello"));
            Check.Throws<ArgumentException>(() => server.Client.On(Messages.Step, _ => { }));
            Check.Throws<ArgumentException>(() => server.Client.Connect("127.0.0.1:7424"));
            Check.Throws<ArgumentException>(() => new Mirror(server.Client).View(Game.Kinds.Ship));
            Check.Throws<ArgumentException>(() => new Client(Schema.Protocol, new ClientOptions { PingAfter = TimeSpan.Zero }).Dispose());
            Check.Throws(ErrorCode.Syntax, () => _ = new Phrases(new Dictionary<string, string> { ["{a}"] = "{b}" }));
            Check.Throws(ErrorCode.Syntax, () => _ = new Phrases(new Dictionary<string, string> { ["{é}"] = "" }));
            server.LogIn();
            Check.Throws<InvalidOperationException>(() => server.Client.Connect("tcp://server:1"));
        }

        private static SessionError CodeOf(Exception? error) => ((SessionException)error!).Code;

        private static byte[] Envelope(int visit, string aside) =>
            RoomMessage(visit, FIELD_ROOM_CARRIED, writer => Messages.Aside.Encode(writer, aside));

        private static byte[] RoomMessage(int visit, byte body, Action<Writer> write) => ScriptedServer.Wire(writer =>
        {
            writer.BeginList(MSG_ROOM);
            writer.WriteInt(FIELD_ROOM_VISIT, visit);
            writer.BeginList(body);
            writer.Write(Message.Parse(ScriptedServer.Wire(write)));
            writer.EndList();
            writer.EndList();
        });
    }
}

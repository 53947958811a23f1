using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Threading;
using System.Threading.Tasks;
using DuskMsg.Netcode;

namespace DuskMsg.Tests.Network
{
    internal static class LoginTests
    {
        public static void ALoginAgreesOnVersionsAndFeaturesAndCarriesTheGamesFields()
        {
            using var bed = new Bed();
            Player player = bed.LogIn(options =>
            {
                options.Features = Words("hats boots");
                options.Fields = Note("hello");
            });
            Check.Equal((3, true, false), (player.Session.Version, player.Session.Has("hats"), player.Session.Has("boots")));
            Check.True(player.Session.Id > 0);
            Check.Equal(("hello", "joined "), (player.Note, player.Story));
        }

        public static void EitherEndMayRefuse()
        {
            using var bed = new Bed();
            Check.Equal("Wrong password.", Check.Throws<RefusalException>(() => bed.LogIn(options => options.Pass = "barley")).Reason);
            Check.Equal(SessionError.Version, Failure(bed, options => options.MinVersion = 4));
        }

        public static void QuestionsAreAnswered()
        {
            using var bed = new Bed();
            string asked = "";
            Player player = bed.LogIn(Answering((questions, _) =>
            {
                asked = string.Join("; ", questions.Select(each => $"{each.Prompt} [{string.Join(" ", each.Options)}] {each.IsHidden}"));
                return Task.Run(() => (IReadOnlyList<string>?)Words("blue onward"), CancellationToken.None);
            }));
            Check.Equal("Which team? [red blue] False; Your motto [] True", asked);
            Check.Equal("blue, onward", player.Note);
        }

        public static void QuestionsWithNoGoodAnswerFailTheLogin()
        {
            using var bed = new Bed();
            Check.Equal(3, Check.Throws<RefusalException>(() => bed.LogIn(Answering(null))).Result);
            foreach (IReadOnlyList<string>? answers in new[] { null, Words("green onward"), Words("red") })
            {
                Check.Equal(SessionError.Answer, Failure(bed, Answering((_, _) => Task.FromResult(answers))));
            }
        }

        public static void AQuestionIsWithdrawnWhenTheConnectionIsLost()
        {
            using var bed = new Bed();
            Wire wire = bed.NewWire();
            var tokens = new List<CancellationToken>();
            Player player = bed.NewPlayer(Answering((_, withdrawn) =>
            {
                tokens.Add(withdrawn);
                return new TaskCompletionSource<IReadOnlyList<string>?>().Task;
            }));
            player.Client.Connect(wire.Url);
            bed.Until(() => tokens.Count == 1);
            wire.Cut();
            bed.Until(() => tokens.Count == 2);
            Check.True(tokens[0].IsCancellationRequested && !tokens[1].IsCancellationRequested);
        }

        public static void AClientComesBackWhenItIsToldToWithFreshCredentials()
        {
            using var bed = new Bed();
            var passes = new Queue<string>(Words("later later sesame"));
            Player player = bed.NewPlayer(options => options.Credentials = () => Task.FromResult(("ada", passes.Dequeue())));
            var retries = new List<(string, bool)>();
            player.Client.Retrying += (cause, wait) => retries.Add((((RefusalException)cause).Reason, wait.TotalMilliseconds >= 20));
            player.Client.Connect(Bed.Url);
            bed.Until(() => player.Client.Session is not null);
            Check.Sequence(Enumerable.Repeat(("Not yet.", true), 2), retries);
        }

        public static void AnAddressThatLeadsNowhereFailsUnlessThereIsAFallback()
        {
            using var bed = new Bed();
            using var deaf = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
            deaf.Bind(new IPEndPoint(IPAddress.Loopback, 0)); // it holds a port, and doesn't listen
            string nowhere = $"tcp://{deaf.LocalEndPoint}";
            Check.Equal(SessionError.Lost, Check.Throws<SessionException>(() => bed.LogIn(url: nowhere)).Code);

            Player player = bed.NewPlayer();
            player.Client.Connect(nowhere, Bed.Url);
            bed.Until(() => player.Client.Session is not null);
        }

        public static void AMistakenAddressIsExplained()
        {
            using var bed = new Bed();
            string plain = Bed.Url.Split('#')[0];
            string wrongPin = $"{plain}#pin={new string('0', 64)}";
            void Explains<T>(string url, string words)
                where T : Exception
            {
                string message = Check.Throws<T>(() => bed.LogIn(url: url), url).Message;
                Check.True(message.Contains(words, StringComparison.Ordinal), message);
            }

            Explains<ArgumentException>($"quic://{new Uri(plain).Authority}", "not quic:");
            Explains<ArgumentException>($"{plain}#pin=abc", "64 hex digits");
            if (plain == Bed.Url)
            {
                Explains<ArgumentException>(wrongPin, "is not encrypted");
                return;
            }
            Explains<AuthenticationException>(wrongPin, "is not the pinned one");
            Explains<AuthenticationException>(plain, "dial the URL with its #pin=");
        }

        public static void QuittingStopsALogin()
        {
            using var bed = new Bed();
            Player player = bed.NewPlayer();
            player.Client.Connect(Bed.Url);
            player.Client.Poll();
            player.Client.Quit();
            player.Client.Connect(Bed.Url);
            bed.Until(() => player.Client.Session is not null);
            Check.Equal("joined ", player.Story);
        }

        public static void ARedirectAtLoginIsFollowedWithTheTicketAlone()
        {
            using var bed = new Bed();
            Player player = bed.LogIn(options =>
            {
                options.Pass = "elsewhere";
                options.Fields = Note("for the first server");
            });
            Check.Equal("by ticket", player.Note);
        }

        public static void RedirectsThatGoRoundInACircleAreGivenUp()
        {
            using var bed = new Bed();
            Check.Equal(SessionError.BadRedirect, Failure(bed, options => options.Pass = "circle"));
        }

        public static void RedirectsInPlayAreFollowedPastTheLimitIfThePlayerSpeaksInEachSession()
        {
            using var bed = new Bed();
            Player player = bed.NewPlayer(options => options.Redirects = 2);
            var notes = new List<string>();
            player.Client.Joined += _ =>
            {
                notes.Add(player.Note);
                player.Order("redirect", Bed.Url);
            };
            player.Client.Connect(Bed.Url);
            bed.Until(() => notes.Count == 4);
            Check.Equal(",by ticket,by ticket,by ticket", string.Join(",", notes));
        }

        public static void ARedirectToATransportThatTheClientLacksIsAnError()
        {
            using var bed = new Bed();
            Player player = bed.LogIn();
            player.Order("redirect", $"quic://{new Uri(Bed.Url).Authority}");
            bed.Until(() => player.Failure is not null);
            Check.Equal(SessionError.BadRedirect, ((SessionException)player.Failure!).Code);
        }

        private static string[] Words(string text) => text.Split(' ');

        private static StoredMessage[] Note(string text) => new[] { Message.Parse(ScriptedServer.Wire(writer => writer.WriteString(32, text))).Store() };

        private static Action<ClientOptions> Answering(Answerer? answerer) => options =>
        {
            options.Pass = "questions";
            options.Answer = answerer;
        };

        private static SessionError Failure(Bed bed, Action<ClientOptions> adjust) => Check.Throws<SessionException>(() => bed.LogIn(adjust)).Code;
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using DuskMsg.Netcode;
using Track;

namespace DuskMsg.Tests.Network
{
    internal static class SessionTests
    {
        public static void TypedMessagesGoBothWaysUntilTheHandlerIsRemoved()
        {
            using var bed = new Bed();
            Player player = bed.LogIn();
            var counts = new List<int>();
            using (player.Client.On(Messages.Count, counts.Add))
            {
                Check.True(player.Client.Send(Messages.Count, 7));
                player.Reply("report");
            }
            player.Client.Send(Messages.Count, 8);
            Check.Throws(ErrorCode.OutOfRange, () => player.Client.Send(Messages.Count, -1));
            Check.Equal("ada: 0 resumes, 0 invalid", player.Reply("report"));
            Check.Equal(7, counts.Single());
        }

        public static void AMessageLargerThanAnyBufferGoesBothWays()
        {
            using var bed = new Bed();
            Player player = bed.LogIn();
            List<string> asides = player.Collect(Messages.Aside);
            string text = string.Join(" ", Enumerable.Range(0, 12_000));
            player.Order("aside", text);
            bed.Until(() => asides.Count > 0);
            Check.True(text == asides[0]);
        }

        public static void AnInvalidMessageAndAHandlerThatThrowsAreReportedAndEndNothing()
        {
            using var bed = new Bed();
            Player player = bed.LogIn();
            List<int> counts = player.Collect(Messages.Count);
            player.Client.On(Messages.Say, _ => throw new FormatException("on purpose"));
            player.Order("invalid");
            player.Reply("report");
            Check.Equal("DuskException FormatException", string.Join(" ", player.Errors.Select(error => error.GetType().Name)));
            Check.Equal((0, "joined "), (counts.Count, player.Story));
            player.Errors.Clear();
        }

        public static void AQueryIsAnsweredOrDeclined()
        {
            using var bed = new Bed();
            var answers = new Queue<string?>(new[] { "red onward", null, "green onward" });
            Player player = bed.LogIn(options => options.Query = (_, _) => Task.FromResult<IReadOnlyList<string>?>(answers.Dequeue()?.Split(' ')));
            Check.Equal("red, onward", player.Reply("ask"));
            Check.Equal("declined", player.Reply("ask"));
            Check.Equal("declined", player.Reply("ask"));
            Check.Equal(SessionError.Answer, ((SessionException)player.Errors.Single()).Code);
            player.Errors.Clear();
            Check.Equal("declined", bed.LogIn().Reply("ask"));
        }

        public static void PingsAreAnsweredAndTheRoundTripIsTimed()
        {
            using var bed = new Bed();
            string pings = "";
            Player player = bed.LogIn(options => options.Trace = (message, sent) => pings += message.Name != Names.MSG_PING ? "" : sent ? ">" : "<");
            bed.Until(() => pings.Length >= 4);
            Check.Equal("<><>", pings[..4]);
            Check.True(player.Session.Rtt > TimeSpan.Zero);
        }

        public static void ACallHasAResultAFailureOrAnError()
        {
            using var bed = new Bed();
            Client client = bed.LogIn().Client;
            Task<Item> bought = client.CallAsync(Calls.Buy, new Buy { Price = 5 });
            Task<Item> tooDear = client.CallAsync(Calls.Buy, new Buy { Price = 40 });
            Task<Item> unhandled = client.CallAsync(Calls.Sell, new Sell { Price = 1 });
            Check.Equal("sword", bed.Await(bought).Name);
            Check.Equal(30, Check.Throws<CallFailedException<Shortfall>>(() => bed.Await(tooDear)).Failure.Missing);
            Check.Equal("unhandled", Check.Throws<CallException>(() => bed.Await(unhandled)).Code);
        }

        public static void ACallWithNoReplyEndsAtItsDeadlineItsCancellationOrTheSessionsEnd()
        {
            using var bed = new Bed();
            using var cancellation = new CancellationTokenSource();
            Client client = bed.LogIn().Client;
            Task<Item> late = client.CallAsync(Calls.Buy, new Buy(), TimeSpan.FromMilliseconds(5));
            Task<Item> cancelled = client.CallAsync(Calls.Buy, new Buy(), cancellation: cancellation.Token);
            Task<Item> open = client.CallAsync(Calls.Buy, new Buy(), Timeout.InfiniteTimeSpan);
            Check.Equal("deadline", Check.Throws<CallException>(() => bed.Await(late)).Code);
            cancellation.Cancel();
            Check.Throws<OperationCanceledException>(() => bed.Await(cancelled));
            client.Quit();
            Check.Equal(SessionError.Closed, Check.Throws<SessionException>(() => bed.Await(open)).Code);
            Check.Equal(SessionError.Lost, Check.Throws<SessionException>(() => bed.Await(client.CallAsync(Calls.Buy, new Buy()))).Code);
        }

        public static void ABatchGoesToTheHandlersOfItsMembersUnlessItHasItsOwn()
        {
            using var bed = new Bed();
            Player player = bed.LogIn();
            List<int> counts = player.Collect(Messages.Count);
            Check.Equal("together", player.Reply("batch", "together"));

            List<List<StoredMessage>> batches = player.Collect(Messages.Batch);
            player.Client.Send(Messages.Batch, new() { Messages.Count.Encode(2), Messages.Order.Encode(new Order { Verb = "batch", Text = "whole" }) });
            bed.Until(() => batches.Count > 0);
            Check.Equal("whole", batches[0][1].View.AsString());
            Check.Equal("1 2", string.Join(" ", counts));
        }

        public static void APhraseComesAsAStringTranslatedIfThatFitsTheSchema()
        {
            using var bed = new Bed();
            var types = new HashSet<ContainerType>();
            Player plain = bed.LogIn(options =>
            {
                options.Phrases = new Phrases();
                options.Trace = (message, _) => types.Add(message.Type);
            });
            Check.Equal("{Bo} has 3 coins.", plain.Reply("phrase", "{Bo}"));
            Check.True(types.Contains((ContainerType)68), "it was sent as a phrase");

            var translations = new Dictionary<string, string> { ["{player} has {count} coins."] = "{count} Münzen hat {player}, {{ja}} {player}." };
            Player german = bed.LogIn(options => options.Phrases = new Phrases(translations));
            Check.Equal("3 Münzen hat Bo, {ja} Bo.", german.Reply("phrase", "Bo"));
            Check.Equal($"{new string('o', 60)} has 3 coins.", german.Reply("phrase", new string('o', 60)));
        }

        public static void AServerThatQuitsGivesItsReasonAndTheSessionDoesNotResume()
        {
            using var bed = new Bed();
            Player player = bed.LogIn();
            player.Order("quit", "Closing time.");
            bed.Until(() => player.Failure is not null);
            Check.Equal(("Closing time.", "joined left "), (((RefusalException)player.Failure!).Reason, player.Story));
            Check.True(!player.Client.Send(Messages.Count, 1));
        }
    }
}

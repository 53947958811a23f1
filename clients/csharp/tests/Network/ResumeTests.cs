using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using DuskMsg.Netcode;
using Track;

namespace DuskMsg.Tests.Network
{
    internal static class ResumeTests
    {
        public static void ThroughManyCutsEachMessageArrivesOnceAndInOrder()
        {
            using var bed = new Bed();
            Wire wire = bed.NewWire();
            Player player = bed.LogIn(options => options.MaxBackoff = options.MinBackoff, wire.Url);
            List<int> received = player.Collect(Messages.Count);
            int sent = 0;
            void Send(int count)
            {
                for (int i = 0; i < count; i++)
                {
                    player.Client.Send(Messages.Count, sent++);
                }
            }

            // Each cut comes while messages are on their way in both directions, and more are sent during it.
            for (int round = 0; round < 5; round++)
            {
                Send(20);
                bed.Until(() => received.Count > sent - 20);
                Send(20);
                wire.Cut();
                bed.Until(() => player.Session.IsAway);
                Send(5);
                bed.Until(() => received.Count == sent);
            }
            Check.Equal("ada: 5 resumes, 0 invalid", player.Reply("report"));
            Check.Sequence(Enumerable.Range(0, sent), received);
            Check.True(Regex.IsMatch(player.Story, "^joined (away back ){5}$"), player.Story);
        }

        public static void ACallThatWasLostOnItsWayIsAnsweredAfterTheResume()
        {
            using var bed = new Bed();
            Wire wire = bed.NewWire();
            Player player = bed.LogIn(url: wire.Url);
            wire.Swallow();
            Task<Item> bought = player.Client.CallAsync(Calls.Buy, new Buy { Price = 5 });
            wire.Cut();
            Check.Equal("sword", bed.Await(bought).Name);
            Check.Equal("joined away back ", player.Story);
        }

        public static void WithNoSeatACutEndsTheSession()
        {
            using var bed = new Bed();
            Wire wire = bed.NewWire();
            Player player = bed.LogIn(options => (options.Keep, options.Redial) = (default, false), wire.Url);
            wire.Cut();
            bed.Until(() => player.Failure is not null);
            Check.Equal((SessionError.Lost, "joined left "), (((SessionException)player.Failure!).Code, player.Story));
        }

        public static void APlayerThatLosesItsSeatGetsBackToItsRoom()
        {
            using var bed = new Bed();
            Wire wire = bed.NewWire();
            Player player = bed.Racer(options => options.Buffer = 1000, wire.Url);
            Session first = player.Session;
            wire.Swallow();
            for (int i = 0; i < 200; i++)
            {
                player.Client.Send(Messages.Count, i);
            }
            wire.Cut();
            bed.Until(() => player.Entries.Count == 3 && player.Mirror.IsSynced && player.Runners.Count == 1);
            Check.Equal(SessionError.SeatLost, ((SessionException)first.Cause!).Code);
            Check.Sequence(new[] { (bed.Room, false), ("", true), (bed.Room, false) }, player.Entries.Select(entry => (entry.Name, entry.IsRejoining)));
        }
    }
}

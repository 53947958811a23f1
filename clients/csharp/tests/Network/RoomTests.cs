using System;
using System.Collections.Generic;
using System.Linq;
using DuskMsg.Netcode;
using Track;

namespace DuskMsg.Tests.Network
{
    internal static class RoomTests
    {
        public static void APlayerJoinsARoomAndLeavesIt()
        {
            using var bed = new Bed();
            Player player = bed.Racer();
            RoomEntry entry = player.Rooms.Room;
            Check.Equal((bed.Room, "race", 20.0), (entry.Name, entry.Kind, entry.Tick.TotalMilliseconds));
            Check.Equal(player.Session.Id, player.Mirror.Peer);

            List<string> asides = player.Collect(Messages.Aside);
            player.Order("aside", "in an envelope");
            bed.Until(() => asides.Contains("in an envelope"));

            player.Rooms.Leave();
            bed.Until(() => player.Rooms.Room.IsLobby);
            Check.Equal(0, player.Runners.Count);
            Check.Equal("ada: 0 resumes, 0 invalid", player.Reply("report"));
        }

        public static void AJoinIsRefusedAndThePlayerStaysWhereItWas()
        {
            using var bed = new Bed();
            Player owner = bed.LogIn();
            owner.Rooms.Join("private", "race", "barley");
            bed.Until(() => owner.Mirror.IsSynced);

            Player guest = bed.Racer();
            var reasons = new List<string>();
            guest.Rooms.Refused += refusal => reasons.Add(refusal.Reason);
            guest.Rooms.Join("private");
            bed.Until(() => reasons.Count == 1);
            guest.Rooms.Join(new string('é', 33));
            bed.Until(() => reasons.Count == 2);
            Check.Equal("That is not the room's password. The room's name or password is too long.", string.Join(" ", reasons));
            Check.Equal(1, guest.Entries.Count);

            guest.Rooms.Join("private", password: "barley");
            bed.Until(() => guest.Rooms.Room.Name == "private" && guest.Runners.Count == 2);
        }

        public static void ARoomThatIsInterruptedIsAskedForAgainAndOneThatClosesIsNot()
        {
            using var bed = new Bed();
            Player player = bed.Racer();
            player.Order("interrupt", "Back soon.");
            bed.Until(() => player.Entries.Count == 3 && player.Mirror.IsSynced);
            player.Order("close", "Game over.");
            bed.Until(() => player.Entries.Count == 4);
            Check.Sequence(
                new[] { ("", "Back soon.", true), (bed.Room, "", false), ("", "Game over.", false) },
                player.Entries.Skip(1).Select(entry => (entry.Name, entry.Reason, entry.IsRejoining)));
        }

        public static void ARequestBecomesAOneWayCallWhichEveryoneHears()
        {
            using var bed = new Bed();
            List<string> heardByAda = bed.Racer().Collect(Messages.Shout);
            Player bo = bed.Racer(AsBo);
            List<string> heardByBo = bo.Collect(Messages.Shout);
            bo.Client.Send(Messages.Shout, "go");
            bed.Until(() => heardByAda.Count > 0 && heardByBo.Count > 0);
            Check.Equal(("bo: go", "bo: go"), (heardByAda.Single(), heardByBo.Single()));
        }

        public static void AMirrorTellsOfWhatEntersChangesAndLeaves()
        {
            using var bed = new Bed();
            View<Runner> runners = bed.Racer().Runners;
            var story = new List<string>();
            runners.Entered += runner => story.Add($"{runner.Value.Name} enters, mine: {runner.IsMine}");
            runners.Changed += (runner, old) => story.Add($"{old.X} to {runner.Value.X}");
            runners.Left += (runner, destroyed) => story.Add($"{runner.Value.Name} leaves, destroyed: {destroyed}");

            Player bo = bed.Racer(AsBo);
            bed.Until(() => story.Count == 1);
            bo.Mirror.Input<sbyte>(Messages.Step, 1);
            bed.Until(() => story.Count == 2);
            bo.Client.Quit();
            bed.Until(() => story.Count == 3);
            Check.Equal("bo enters, mine: False; 0 to 1; bo leaves, destroyed: True", string.Join("; ", story));
        }

        public static void APredictionHoldsAtEveryUpdateThroughACut()
        {
            using var bed = new Bed();
            Wire wire = bed.NewWire();
            Player player = bed.Racer(url: wire.Url);
            Remote<Runner> runner = player.OwnRunner;
            var predictions = new HashSet<float>();
            player.Runners.Changed += (_, _) => predictions.Add(Manual.PredictX(player.Mirror, runner));
            for (int i = 0; i < 20; i++)
            {
                player.Mirror.Input<sbyte>(Messages.Step, 1);
            }
            Check.Equal((0f, 20f), (runner.Value.X, Manual.PredictX(player.Mirror, runner)));

            bed.Until(() => runner.Value.X >= 3);
            wire.Cut();
            bed.Until(() => runner.Value.X == 20 && player.Story == "joined away back ");
            Check.Equal((20f, 0), (predictions.Single(), player.Mirror.Waiting));
        }

        public static void AMirrorCreatesWritesAndDestroysWhatTheSchemaAllowsIt()
        {
            using var bed = new Bed();
            Mirror ada = bed.Racer().Mirror;
            View<Sign> own = ada.View(Kinds.Sign);
            View<Sign> seen = bed.Racer(AsBo).Mirror.View(Kinds.Sign);

            long id = Manual.PutUpSign(own);
            Check.True(own.Get(id) is null);
            Check.Equal("finish", own.Predicted(id)!.Text);
            bed.Until(() => seen.Get(id)?.Value.Text == "finish");
            Check.Equal(ada.Peer, seen.Get(id)!.Owner);

            Exception error = Check.Throws<InvalidOperationException>(() => own.Write(id, new Sign { Count = 1 }));
            Check.Equal("replica: only the authority may write Sign.count", error.Message);
            error = Check.Throws<InvalidOperationException>(() => seen.Destroy(id));
            Check.Equal("replica: only the owner may destroy a Sign", error.Message);
            own.Destroy(id);
            Check.True(own.Predicted(id) is null);
            bed.Until(() => seen.Count == 0);
        }

        private static void AsBo(ClientOptions options) => options.Player = "bo";
    }
}

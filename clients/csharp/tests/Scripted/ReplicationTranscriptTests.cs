using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using DuskMsg.Netcode;

namespace DuskMsg.Tests
{
    internal static class ReplicationTranscriptTests
    {
        private const double Tolerance = 0.001;

        public static void EachTranscriptIsFollowed()
        {
            foreach (JsonValue line in Suite.Lines("replication.jsonl"))
            {
                using var runner = new Runner(line["schema"].Text);
                List<JsonValue> steps = line["steps"].Elements;
                for (int i = 0; i < steps.Count; i++)
                {
                    runner.Take(steps[i], $"{line["label"].Text}, step {i}");
                }
            }
        }

        public static void ADamagedUpdateIsAppliedOrRefusedWhole()
        {
            var random = new Random(1);
            int refused = 0;
            foreach (JsonValue line in Suite.Lines("replication.jsonl"))
            {
                List<byte[]> updates = line["steps"].Elements.Where(step => step["step"].Text == "receive").Select(step => step.Bytes()).ToList();
                for (int round = 0; round < 20; round++)
                {
                    using var runner = new Runner(line["schema"].Text);
                    refused += updates.Count(update => runner.Refuses(random.Next(8) == 0 ? FlipBit(update, random) : update));
                }
            }
            Check.True(refused > 100, $"{refused} were refused");
        }

        private static byte[] FlipBit(byte[] update, Random random)
        {
            byte[] damaged = update.ToArray();
            damaged[^(1 + random.Next(Message.Parse(update).AsBytes().Length))] ^= (byte)(1 << random.Next(8));
            return damaged;
        }

        private sealed class Runner : IDisposable
        {
            private readonly ScriptedServer _server;
            private readonly Mirror _mirror;
            private readonly List<string> _events = new();
            private readonly List<Func<bool, IEnumerable<Sighting>>> _views = new();

            public Runner(string schema)
            {
                _server = new ScriptedServer(schema == "game" ? Game.Schema.Protocol : Party.Schema.Protocol);
                _mirror = new Mirror(_server.Client);
                if (schema == "game")
                {
                    Watch(Game.Kinds.Ship);
                    Watch(Game.Kinds.Beacon);
                    Watch(Game.Kinds.Score);
                    Watch(Game.Kinds.Crate);
                }
                else
                {
                    Watch(Party.Kinds.Hero);
                    Watch(Party.Kinds.Mule);
                }
            }

            private View<Game.Beacon> Beacons => _mirror.View(Game.Kinds.Beacon);

            public void Take(JsonValue step, string place)
            {
                switch (step["step"].Text)
                {
                    case "wait":
                        _server.Time += new TimeSpan(Integer(step["ms"]) * TimeSpan.TicksPerMillisecond);
                        break;
                    case "receive":
                        Receive(step, place);
                        break;
                    case "refuse":
                        Check.True(Refuses(step.Bytes()), place);
                        break;
                    case "look":
                        Suite.Same(step["now"], _mirror.Now(), place, Tolerance);
                        Suite.Same(step["shown"], _mirror.Shown(), place, Tolerance);
                        Suite.Same(step["entities"], InSight(smooth: true), place, Tolerance);
                        break;
                    case "flush":
                        Check.Bytes(step["hex"].Text, ScriptedServer.Wire(writer => _mirror.TryWriteReport(writer)), place);
                        break;
                    case "input":
                        _mirror.Input(Game.Messages.Thrust, Game.Messages.Thrust.Decode(step.Bytes()));
                        break;
                    case "create":
                        Check.Equal(Integer(step["id"]), Beacons.Create(new Game.Beacon { X = (short)Integer(step["x"]) }), place);
                        break;
                    case "write":
                        var beacon = new Game.Beacon { X = (short)Integer(step["x"]), Y = (short)Integer(step["y"]), Likes = (uint)Integer(step["likes"]) };
                        Beacons.Write(Integer(step["id"]), beacon);
                        break;
                    default:
                        Check.Equal("destroy", step["step"].Text, place);
                        Beacons.Destroy(Integer(step["id"]));
                        break;
                }
                Check.Sequence(Array.Empty<Exception>(), _server.Errors, place);
            }

            /// <summary>Gives the mirror an update, which must have no effect if it is refused.</summary>
            public bool Refuses(byte[] update)
            {
                _events.Clear();
                var before = InSight(smooth: true).ConvertAll(each => (each.Id, each.Owner));
                try
                {
                    _mirror.Receive(Message.Parse(update));
                    Check.Equal(0, _server.Errors.Count);
                    return false;
                }
                catch (DuskException)
                {
                    Check.Equal(0, _events.Count);
                    Check.Sequence(before, InSight(smooth: false).Select(each => (each.Id, each.Owner)));
                    return true;
                }
            }

            public void Dispose() => _server.Dispose();

            private static long Integer(JsonValue value) => long.Parse(value.Content as string ?? value.Number, CultureInfo.InvariantCulture);

            private void Receive(JsonValue step, string place)
            {
                _events.Clear();
                _mirror.Receive(Message.Parse(step.Bytes()));
                Check.Sequence(step["events"].Elements.Select(each => each.Text), _events, place);
                Suite.Same(step["entities"], InSight(smooth: false), place);
                Check.Equal(step.Has("synced"), _mirror.IsSynced, place);
                int pending = 0;
                foreach (sbyte _ in _mirror.Pending(Game.Messages.Thrust))
                {
                    pending++;
                }
                Check.Equal(Integer(step["pending"]), pending, place);
            }

            private List<Sighting> InSight(bool smooth) => _views.SelectMany(view => view(smooth)).OrderBy(each => each.Id).ToList();

            private void Watch<T>(KindType<T> kind)
                where T : class
            {
                View<T> view = _mirror.View(kind);
                view.Entered += entity => _events.Add($"enter {entity.Id}");
                view.Changed += (entity, _) => _events.Add($"change {entity.Id}");
                view.Left += (entity, destroyed) => _events.Add($"{(destroyed ? "destroy" : "leave")} {entity.Id}");
                _views.Add(smooth => view.Select(entity => new Sighting(entity, kind, smooth ? entity.Smooth() : entity.Value)));
            }
        }

        private sealed class Sighting
        {
            public Sighting(Remote entity, KindType kind, object value)
            {
                Id = entity.Id;
                Kind = kind.Label;
                Owner = entity.Owner;
                Value = value;
            }

            public long Id { get; }

            public string Kind { get; }

            public long Owner { get; }

            public object Value { get; }
        }
    }
}

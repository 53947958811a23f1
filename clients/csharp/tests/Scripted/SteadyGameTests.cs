using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using DuskMsg.Netcode;

namespace DuskMsg.Tests
{
    /// <summary>Each frame applies an update, does what a game would, and sends a report.</summary>
    internal static class SteadyGameTests
    {
        private const int Entities = 50;
        private const int Frames = 400;
        private const int WarmFrames = 200;

        /// <summary>How many updates the authority's knowledge is behind.</summary>
        private const int Lag = 4;

        private const long Peer = 1;
        private const long SeedTick = 5;
        private const long TickMilliseconds = 20;

        public static void ShipsAndInputsMakeNoGarbage()
        {
            using var server = new ScriptedServer(Game.Schema.Protocol) { Written = null };
            var mirror = new Mirror(server.Client);
            View<Game.Ship> ships = mirror.View(Game.Kinds.Ship);
            int changes = 0;
            int predictedSteps = 0;
            int smoothed = 0;
            ships.Changed += (ship, old) => changes += ship.Value.X > old.X ? 1 : 0;
            var own = new Game.Ship();

            Play(server, Updates(Game.Schema.Protocol, Game.Kinds.Ship, tick => new Game.Ship { X = tick, Heading = tick * 7 % 360 }), () =>
            {
                mirror.Input<sbyte>(Game.Messages.Thrust, 1);
                ships.Get(1)!.CopyTo(own);
                foreach (sbyte thrust in mirror.Pending(Game.Messages.Thrust))
                {
                    predictedSteps += thrust;
                }
                foreach (Remote<Game.Ship> ship in ships)
                {
                    smoothed += ship.Smooth().X % 1 != 0 ? 1 : 0;
                }
            });
            Check.Equal(Entities * (Frames - 1), changes);
            Check.True(mirror.Seed(SeedTick - 1) is null && mirror.Seed(SeedTick) == ulong.MaxValue);
            Check.True(predictedSteps >= Frames && smoothed > Entities * WarmFrames, $"{predictedSteps} steps, {smoothed} smoothed");
        }

        public static void CompoundFieldsAndWritesMakeNoGarbage()
        {
            using var server = new ScriptedServer(Party.Schema.Protocol) { Written = null };
            View<Party.Mule> mules = new Mirror(server.Client).View(Party.Kinds.Mule);
            static Party.Mule MuleAt(int tick) => new()
            {
                Bags = { new Party.Bag { Coins = { 1, 2 } }, new Party.Bag { Charm = new Party.Buff { Effect = (byte)(tick % 64) } } },
                Goal = new Vector2(tick, 0),
                Lean = Quaternion.CreateFromYawPitchRoll(tick / 10f, 0, 0),
            };
            int bags = 0;

            Play(server, Updates(Party.Schema.Protocol, Party.Kinds.Mule, MuleAt), () =>
            {
                Party.Mule wish = mules.Predicted(1)!;
                wish.Mood++;
                mules.Write(1, wish);
                foreach (Remote<Party.Mule> mule in mules)
                {
                    bags += mule.Value.Bags.Count + mule.Smooth().Bags.Count;
                }
            });
            Check.Equal(4 * Entities * Frames, bags);
        }

        public static void ReliableMessagesMakeNoGarbage()
        {
            using var server = new ScriptedServer(Track.Schema.Protocol) { Written = null };
            int sum = 0;
            server.Client.OnBorrowed(Track.Messages.Count, count => sum += count);
            server.LogIn("resume");
            byte[] fromServer = ScriptedServer.Wire(writer =>
            {
                Track.Messages.Batch.Encode(writer, new List<StoredMessage> { Track.Messages.Count.Encode(1) });
                writer.WriteNotify(WireNames.MSG_PING);
                writer.BeginList(WireNames.MSG_SESSION_CONTROL);
                writer.BeginList(WireNames.FIELD_CONTROL_RECEIVED);
                writer.WriteLong(0, int.MaxValue);
                writer.EndList();
                writer.EndList();
            });
            var order = new Track.Order { Verb = "wave" };
            Check.NoGarbage(() =>
            {
                server.Client.Send(Track.Messages.Order, order);
                server.Wait(1);
                server.Send(fromServer);
            });
            Check.Equal(40, sum);
        }

        private static void Play(ScriptedServer server, byte[][] updates, Action frame)
        {
            var halfTick = new TimeSpan(TickMilliseconds * TimeSpan.TicksPerMillisecond / 2);
            void Run(int first, int end)
            {
                for (int i = first; i < end; i++)
                {
                    server.Send(updates[i]);
                    server.Time += halfTick;
                    frame();
                    server.Time += halfTick;
                }
            }

            server.LogIn("resume", "echo");
            Run(0, WarmFrames);
            Check.Equal(0, Check.Allocated(() => Run(WarmFrames, Frames)), "bytes allocated");
            Check.Sequence(Array.Empty<Exception>(), server.Errors);
        }

        /// <summary>Returns the updates of an authority all of whose entities have this value at each tick.</summary>
        private static byte[][] Updates<T>(Protocol protocol, KindType<T> kind, Func<int, T> valueAt)
            where T : class
        {
            CellValue[] StateAt(int tick)
            {
                CellValue[] cells = kind.Initial.ToArray();
                cells[0] = new CellValue(Peer);
                kind.ToCells(valueAt(tick), cells);
                return cells;
            }

            return Enumerable.Range(1, Frames).Select(number =>
            {
                int baseNumber = number == 1 ? 0 : Math.Max(number - Lag, 1);
                Composer composer = Header(protocol, number, baseNumber);
                for (int slot = 0; slot < Entities; slot++)
                {
                    composer.WriteSmall(0);
                    if (number == 1)
                    {
                        composer.WriteBits(0b110, 3);
                        StreamId.WriteEntityId(composer, slot + 1);
                        CellCodec.WritePatch(composer, kind, CellCodec.Differences(kind, kind.Initial, StateAt(1)) | 1, StateAt(1));
                    }
                    else
                    {
                        WriteChange(composer, kind, StateAt(baseNumber), StateAt(number));
                    }
                }
                return ScriptedServer.Wire(writer => writer.WriteCustom(WireNames.MSG_UPDATE, 96, composer.Payload));
            }).ToArray();
        }

        private static Composer Header(Protocol protocol, int number, int baseNumber)
        {
            var composer = new Composer();
            composer.WriteSmall(0); // epoch
            composer.WriteSmall(1); // serial
            composer.WriteUvarint((ulong)number);
            composer.WriteSmall((ulong)(number - baseNumber - 1));
            composer.WriteUvarint((ulong)number); // tick
            composer.WriteUvarint((ulong)Math.Max(number - Lag, 0)); // applied
            composer.WriteSmall(Lag);
            composer.WriteBits(0b10, 2); // synced, and not partial
            composer.WriteSmall(1); // seeds
            composer.WriteUvarint(SeedTick);
            composer.WriteBits(ulong.MaxValue, 64);
            if (baseNumber == 0)
            {
                composer.WriteBits(protocol.Fingerprint, 32);
                composer.WriteUvarint(Peer);
                composer.WriteUvarint(TickMilliseconds * 1_000_000);
            }
            return composer;
        }

        /// <summary>Knows only cells that are relative, or of a fixed width.</summary>
        private static void WriteChange(Composer composer, KindType kind, CellValue[] from, CellValue[] to)
        {
            ulong mask = CellCodec.Differences(kind, from, to);
            int length = Bits.Length(mask);
            composer.WriteBits(0b1110, 4);
            composer.WriteSmall(kind.Number);
            composer.WriteSmall((ulong)length);
            composer.WriteBits(mask & Bits.Highest(length - 1), length - 1);

            List<int> changed = Enumerable.Range(0, to.Length).Where(cell => from[cell] != to[cell]).ToList();
            foreach (KindField field in kind.Fields.Where((field, i) => CellCodec.Selects(mask, i) && field.End - field.First > 1))
            {
                List<int> cells = changed.FindAll(cell => cell >= field.First && cell < field.End);
                composer.WriteSmall((ulong)cells.Count);
                for (int i = 0; i < cells.Count; i++)
                {
                    composer.WriteSmall((ulong)(cells[i] - (i == 0 ? field.First : cells[i - 1] + 1)));
                }
            }
            foreach (int cell in changed)
            {
                if (kind.Cells[cell].Relative)
                {
                    ulong place = Bits.Zigzag((long)(to[cell].N - from[cell].N)) - 1;
                    composer.WriteSmall(place / 4);
                    composer.WriteBits(place % 4, 2);
                }
                else
                {
                    composer.WriteBits(to[cell].N, kind.Cells[cell].Width);
                }
            }
        }
    }
}

using System;
using System.Collections;
using System.Linq;
using System.Numerics;
using Kitchen;

namespace DuskMsg.Tests
{
    internal static class GarbageTests
    {
        public static void TheCountSeesGarbage() =>
            Check.Throws<InvalidOperationException>(() => Check.NoGarbage(() => GC.KeepAlive(new byte[1])));

        public static void EncodingMakesNone()
        {
            var writer = new Writer();
            var collections = new Collections
            {
                Words = { "é", "b" },
                Counts = { 1, 2 },
                Dishes = { new Dish() },
                Prices = { ["b"] = 1, ["a"] = 2 },
                ByRank = { [Rank.Chef] = new() { "c" }, [Rank.Cook] = new() },
                Shelves = { [200] = "x", [0] = "y" },
            };
            var scalars = new Scalars { Stock = { new("axe", 1, 2, "gold") } };
            var pot = new Pot { Words = { "é" }, Trail = new() { Vector3.One }, Garnish = new() };
            Check.NoGarbage(() =>
            {
                writer.Clear();
                Messages.Collections.Encode(writer, collections);
                Messages.Scalars.Encode(writer, scalars);
                Messages.Pot.Encode(writer, pot);
            });
        }

        public static void DecodingTheSuitesMessagesWithoutTextMakesNone()
        {
            var cases = Suite.Lines("types.jsonl")
                .Where(line => line["again"].Text != "refused")
                .Select(line => (Bytes: line.Bytes(), Sent: SuiteTests.TypeOf(line)))
                .Where(each => !MayHoldText(each.Sent.Type.Decode(each.Bytes, each.Sent.From)))
                .ToArray();
            Check.True(cases.Length > 50, $"only {cases.Length} messages have no text");

            // They take turns with one pool, so optional parts come and go, and lists grow and shrink.
            Check.NoGarbage(() =>
            {
                foreach ((byte[] bytes, (Retype.Untyped type, Sender from)) in cases)
                {
                    type.Recode(bytes, from);
                }
            });
        }

        public static void ReadingAStreamWithNoSchemaMakesNone()
        {
            var writer = new Writer();
            var framer = new Framer();
            long sum = 0;
            Check.NoGarbage(() =>
            {
                writer.Clear();
                writer.BeginList(1);
                writer.About(2).WriteInt(3, 4);
                writer.WriteBytes(5, stackalloc byte[200]);
                writer.EndList();
                framer.Push(writer.Written);
                while (framer.TryRead(out Message message))
                {
                    sum += message.Field(3).AsInt() + message.Field(5).AsBytes().Length;
                }
            });
            Check.Equal(40 * 204, sum);
        }

        private static bool MayHoldText(object? value) => value switch
        {
            string text => text.Length > 0,
            StoredMessage => true,
            null or IConvertible or ByteString => false,
            IEnumerable all => all.Cast<object>().Any(MayHoldText),
            _ => Suite.PartsOf(value).Values.Any(MayHoldText),
        };
    }
}

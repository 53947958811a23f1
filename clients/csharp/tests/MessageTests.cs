using System;
using System.Collections.Generic;
using System.Linq;

namespace DuskMsg.Tests
{
    internal static class MessageTests
    {
        public static void AListIsWrittenAndReadWithNoSchema()
        {
            var writer = new Writer();
            writer.About(5).BeginList(9);
            writer.WriteInt(0, 4);
            writer.About(195).WriteByte(11, 110);
            writer.WriteString(3, "ada");
            writer.EndList();

            Message list = Message.Parse(writer.Written);
            Check.Equal(5, list.Id);
            Check.Equal(4, list.Field(0).AsInt());
            Check.Equal(195, list.Field(11).Id);
            Check.Equal("ada", list.Field(3).AsString());
            Check.True(!list.TryGetField(7, out _));
            Check.Equal("list named 9", list.ToString());

            StoredMessage stored = list.Store();
            writer.Clear();
            writer.WriteLong(0, long.MaxValue);
            DuskException error = Check.Throws(ErrorCode.Missing, () => stored.View.Field(7));
            Check.Equal("dusk: in 9/7: missing: there is no such field", error.Message);
            Check.Throws(ErrorCode.WrongType, () => stored.View.Field(3).AsInt());
            Check.Throws(ErrorCode.OutOfRange, () => Message.Parse(writer.Written).AsInt());
            Check.Throws(ErrorCode.Missing, () => default(StoredMessage).View.ToJson());
        }

        public static void AMessageIsCopiedWithAnotherNameOrId()
        {
            foreach (JsonValue line in Suite.Lines("messages.jsonl"))
            {
                byte[] bytes = line.Bytes();
                var writer = new Writer();
                writer.Write(Message.Parse(bytes));
                Check.Bytes(line["hex"].Text, writer.Written);

                writer.Clear();
                if (Layout.Of(bytes[0]).EntityCode is null)
                {
                    Check.Throws(ErrorCode.WrongType, () => writer.About(7).Write(Message.Parse(bytes)));
                    continue;
                }
                writer.About(7).Write(200, Message.Parse(bytes));
                Message copy = Message.Parse(writer.Written);
                Check.Equal((Message.Parse(bytes).Type, 200, 7), (copy.Type, (int)copy.Name, (int)copy.Id!));
            }
        }

        public static void AWriterTakesBackTheMessageThatFails()
        {
            var writer = new Writer();
            writer.WriteNotify(1);
            writer.BeginList(15);
            writer.BeginList(2);
            DuskException error = Check.Throws(ErrorCode.TooLarge, () => writer.WriteString(22, new string('é', 40_000)));
            Check.Sequence(new byte[] { 15, 2, 22 }, error.Path);
            writer.WriteNotify(2);
            Check.Bytes("01010102", writer.Written);

            writer.BeginList(0);
            Check.Throws<InvalidOperationException>(() => writer.Written.ToArray());
            for (int i = 0; i <= short.MaxValue; i++)
            {
                writer.WriteNotify(0);
            }
            Check.Throws(ErrorCode.BadCount, writer.EndList);
            Check.Throws(ErrorCode.WrongType, () => writer.WriteCustom(0, 192, default));
            Check.Bytes("01010102", writer.Written);
        }

        public static void AnErrorNamesItsPlace()
        {
            DuskException error = Check.Throws(ErrorCode.BadString, () => Message.Parse(Hex.Decode("000f00010616000261ff")));
            Check.Equal("dusk: byte 9, in 15/22: bad-string: not modified UTF-8", error.Message);
        }

        public static void TheDeepestMessageFitsTheStack()
        {
            static byte[] Nested(int depth) => Hex.Decode(string.Concat(Enumerable.Repeat("00000001", depth)) + "0100");

            var limits = new Limits(maxDepth: int.MaxValue);
            string json = Message.Parse(Nested(1000), limits).ToJson();
            Check.Sequence(Nested(1000), JsonForm.Parse(json, limits).Wire.ToArray());
            Check.Throws(ErrorCode.TooDeep, () => Message.Parse(Nested(1001), limits));
            Check.Throws(ErrorCode.TooDeep, () => Message.Parse(Nested(65)));

            var writer = new Writer();
            writer.BeginList(0);
            Check.Throws(ErrorCode.TooDeep, () => writer.Write(Message.Parse(Nested(1000), limits)));
        }

        public static void AStreamGivesTheSameMessagesHoweverItIsCut()
        {
            List<string> expected = Suite.Lines("messages.jsonl").ConvertAll(line => line["hex"].Text);
            byte[] stream = Hex.Decode(string.Concat(expected));
            foreach (int size in new[] { 1, 7, stream.Length })
            {
                var framer = new Framer();
                var found = new List<string>();
                for (int at = 0; at < stream.Length; at += size)
                {
                    framer.Push(stream.AsSpan(at, Math.Min(size, stream.Length - at)));
                    while (framer.TryRead(out Message message))
                    {
                        found.Add(Hex.Encode(message.Wire));
                    }
                }
                framer.End();
                Check.Sequence(expected, found);

                framer.Push(new byte[] { 3 });
                Check.True(!framer.TryRead(out _));
                Check.Equal(stream.Length + 1, Check.Throws(ErrorCode.Truncated, framer.End).Offset);
            }
        }

        public static void AStreamRefusesAHugeClaimBeforeItArrives()
        {
            var framer = new Framer();
            framer.Push(Hex.Decode("2200ffffffff07"));
            Check.Throws(ErrorCode.TooLarge, () => framer.TryRead(out _));
            Check.Throws(ErrorCode.TooLarge, () => framer.TryRead(out _));
        }
    }
}

using System;
using System.Linq;
using System.Numerics;
using Kitchen;

namespace DuskMsg.Tests
{
    internal static class GeneratedTests
    {
        public static void ANewObjectHasTheSchemasDefaults()
        {
            var tree = new Tree();
            Check.Equal("soup `du` jour", tree.Dish.Name);
            Check.Equal(TimeSpan.FromMinutes(90), tree.Dish.Takes.ToTimeSpan());
            Check.Equal(Rank.Chef, tree.Dish.MadeBy);
            Check.Equal("taste \"first\"", Constants.Motto);
            Check.Equal(Names.MSG_CHAT, Messages.Chat.Name);
        }

        public static void TimesConvert()
        {
            var noon = new DateTimeOffset(2024, 2, 29, 13, 0, 0, TimeSpan.FromHours(1));
            Scalars back = Messages.Scalars.Decode(Messages.Scalars.Encode(new Scalars { When = noon }).Wire.Span);
            Check.Equal(1709208000_000_000_000, back.When.Nanoseconds);
            Check.Equal(noon, back.When.ToDateTimeOffset());
            Check.Equal(null, new Scalars().When.ToDateTimeOffset());
            Check.Throws<OverflowException>(() => back.When = DateTimeOffset.MinValue);
        }

        public static void ARefusedValueHasItsPathAndWritesNothing()
        {
            var writer = new Writer();
            Messages.Bell.Encode(writer, default);
            void Refuses<T>(MessageType<T> type, T value, ErrorCode code, params byte[] path)
            {
                Check.Sequence(path, Check.Throws(code, () => type.Encode(writer, value)).Path);
                Check.Bytes("010a", writer.Written);
            }

            Refuses(Messages.Bounded, new Bounded { Level = 100 }, ErrorCode.OutOfRange, 3, 0);
            Refuses(Messages.Bounded, new Bounded { Heat = float.NaN }, ErrorCode.OutOfRange, 3, 1);
            Refuses(Messages.Bounded, new Bounded { Rolls = { 7 } }, ErrorCode.OutOfRange, 3, 4);
            Refuses(Messages.Bounded, new Bounded { Scores = { [10] = 0 } }, ErrorCode.OutOfRange, 3, 7, 0);
            Refuses(Messages.Scalars, new Scalars { Uuid = new byte[3] }, ErrorCode.BadCount, 0, 13);
            Refuses(Messages.Optionals, new Optionals { Gold = 1, Meal = new() }, ErrorCode.BadCount, 2, 9);
            Refuses(Messages.Chat, "\ud83d", ErrorCode.BadString, 9);
            Refuses(Messages.Pose, new(1, new Pose { Yaw = 360 }), ErrorCode.OutOfRange, 7);
            Refuses(Messages.Service, new() { Messages.Bell.Encode(default) }, ErrorCode.WrongType, 33, 10);
            Refuses(Messages.Service, new() { default }, ErrorCode.Truncated, 33);

            var loop = new Tree();
            loop.Next = loop;
            Check.Throws(ErrorCode.TooDeep, () => Messages.Tree.Encode(writer, loop));
            Check.Throws<NullReferenceException>(() => Messages.Tree.Encode(writer, new Tree { Dish = null! }));
            Check.Bytes("010a", writer.Written);
        }

        public static void ADecodingErrorHasItsPlace()
        {
            DuskException error = Check.Throws(ErrorCode.OutOfRange, () => Messages.Bounded.Decode(Hex.Decode("0003000120000064")));
            Check.Equal("dusk: byte 4, in 3/0: out-of-range: want 1 to 99", error.Message);
            Check.Throws(ErrorCode.Trailing, () => Messages.Bell.Decode(Hex.Decode("010a00")));
            Check.Throws(ErrorCode.TooLarge, () => Messages.Chat.Decode(Hex.Decode("0609000161"), limits: new Limits(maxSize: 4)));
        }

        public static void MapKeysAreWrittenByCodePoint()
        {
            string[] keys = { "a", "\uffff", "\U0001F600" };
            StoredMessage menu = Messages.Menu.Encode(keys.Reverse().ToDictionary(key => key, _ => new Dish()));
            Check.Sequence(keys, Messages.Menu.Decode(menu.Wire.Span).Keys);
        }

        public static void AValueSharesNoMemoryWithItsInput()
        {
            foreach (Pool? pool in new[] { null, new Pool() })
            {
                byte[] input = Hex.Decode("220d02abcd");
                ByteString token = Messages.Token.Decode(input, pool);
                Array.Clear(input, 0, input.Length);
                Check.Bytes("abcd", token.Span);
            }
        }

        public static void NestedCountsCostNoMoreThanTheBytesThatCame()
        {
            // A tree whose children claim to be 32,767, thirty times inside one another.
            byte[] input = Hex.Decode("00050001" + string.Concat(Enumerable.Repeat("00017fff00000001", 30)) + new string('0', 80_000));
            long allocated = Check.Allocated(() => Check.Throws<DuskException>(() => Messages.Tree.Decode(input)));
            Check.True(allocated < 16 * input.Length, $"{allocated} bytes");
        }

        public static void APoolLetsGoOfAPeak()
        {
            var pool = new Pool();
            Messages.Token.Decode(Messages.Token.Encode(new byte[4 << 20]).Wire.Span, pool);
            byte[] small = Hex.Decode("220d02abcd");
            Check.True(Check.Allocated(() => Messages.Token.Decode(small, pool)) > 0, "the large buffer was kept");
        }

        public static void EntitiesTurnIntoCellsAndBack()
        {
            KindRoundTrip.Run(Game.Schema.Protocol);
            KindRoundTrip.Run(Party.Schema.Protocol);
        }

        public static void SmallHoldsAll64Bits()
        {
            var composer = new Composer();
            composer.WriteSmall(ulong.MaxValue);
            composer.WriteSmall(ulong.MaxValue - 1);
            composer.WriteQuaternion(default);
            var parser = new Parser(composer.Payload);
            Check.Equal(ulong.MaxValue, parser.ReadSmall());
            Check.Equal(ulong.MaxValue - 1, parser.ReadSmall());
            Check.Equal(Quaternion.Identity, parser.ReadQuaternion());
            parser.Close();
        }
    }
}

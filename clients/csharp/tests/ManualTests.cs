using System;
using System.Collections.Generic;
using Kitchen;

namespace DuskMsg.Tests
{
    /// <summary>The code that docs/csharp.md shows.</summary>
    internal static class ManualTests
    {
        public static void GeneratedTypes()
        {
            StoredMessage order = Messages.OrderFromClient.Encode(new Dish { Name = "pie" });
            Dish dish = Messages.OrderFromClient.Decode(order.Wire.Span);
            dish.Serves += 1; // it had its default, 2

            Check.Equal(("pie", 3), (dish.Name, (int)dish.Serves));
        }

        public static void NoGarbage()
        {
            var writer = new Writer();
            var pool = new Pool();
            var pose = new Pose { Yaw = 90 };
            Check.NoGarbage(() =>
            {
                writer.Clear();
                Messages.Aim.Encode(writer, pose);
                Pose aim = Messages.Aim.Decode(writer.Written, pool); // valid until the pool is next used

                Check.True(aim.Yaw == 90);
            });
        }

        public static void WithNoSchema()
        {
            var writer = new Writer();
            writer.BeginList(0);
            writer.WriteString(3, "ada");
            writer.About(195).WriteInt(9, 7);
            writer.EndList();
            string player = Message.Parse(writer.Written).Field(3).AsString();

            Check.Equal("ada", player);

            var framer = new Framer();
            var lines = new List<string>();
            ReadOnlySpan<byte> chunk = writer.Written;
            framer.Push(chunk);
            while (framer.TryRead(out Message message))
            {
                lines.Add(message.ToJson());
            }

            Check.Equal(1, lines.Count);
        }
    }
}

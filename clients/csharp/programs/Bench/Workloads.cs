using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json.Serialization;
using DuskMsg;

namespace Bench
{
    /// <summary>Content like that of the Go benchmark, which is the same in every run.</summary>
    internal static class Workloads
    {
        public const int Samples = 64;

        private const int InventoryItems = 40;
        private static readonly string[] Units = { "gp", "silver", "copper", "gems" };

        /// <summary>Returns twenty ints, a long and four short words, in any class that has those as its properties.</summary>
        public static T[] Stats<T>()
            where T : new() => Draw(random =>
            {
                var stats = new T();
                foreach (PropertyInfo property in typeof(T).GetProperties().Where(IsContent))
                {
                    property.SetValue(stats, Type.GetTypeCode(property.PropertyType) switch
                    {
                        TypeCode.Int32 => random.Next(5001),
                        TypeCode.Int64 => random.NextInt64(1L << 40),
                        _ => Word(random),
                    });
                }
                return stats;
            });

        public static List<T>[] Inventories<T>(Func<TransactionItem, T> convert) => Draw(random => Enumerable.Range(0, InventoryItems)
            .Select(_ => convert(new(Word(random), 1 + random.Next(99), random.Next(5001), Units[random.Next(Units.Length)])))
            .ToList());

        private static bool IsContent(PropertyInfo property) => property.Name is not ("UnknownFields" or "UnknownBits");

        private static T[] Draw<T>(Func<Random, T> one)
        {
            var random = new Random(1);
            return Enumerable.Range(0, Samples).Select(_ => one(random)).ToArray();
        }

        private static string Word(Random random) =>
            string.Concat(Enumerable.Range(0, 3 + random.Next(7)).Select(_ => (char)('a' + random.Next(26))));
    }

    /// <summary>System.Text.Json at its fastest: with code that is generated for plain types.</summary>
    [JsonSerializable(typeof(PlainStats))]
    [JsonSerializable(typeof(List<PlainItem>))]
    internal sealed partial class JsonTypes : JsonSerializerContext
    {
    }

    internal struct PlainItem
    {
        public string Name { get; set; }
        public int Count { get; set; }
        public int Cost { get; set; }
        public string Units { get; set; }
    }

    internal sealed class PlainStats
    {
        public int Hp { get; set; }
        public int Maxhp { get; set; }
        public int Mp { get; set; }
        public int Maxmp { get; set; }
        public int Exp { get; set; }
        public int Str { get; set; }
        public int Strbon { get; set; }
        public int Int { get; set; }
        public int Intbon { get; set; }
        public int Dex { get; set; }
        public int Dexbon { get; set; }
        public int Con { get; set; }
        public int Conbon { get; set; }
        public int Wis { get; set; }
        public int Wisbon { get; set; }
        public int Dam { get; set; }
        public int Dambon { get; set; }
        public int Arc { get; set; }
        public int Arcbon { get; set; }
        public int Range { get; set; }
        public long Cash { get; set; }
        public string Title { get; set; } = "";
        public string Clan { get; set; } = "";
        public string Following { get; set; } = "";
        public string Followed { get; set; } = "";
    }
}

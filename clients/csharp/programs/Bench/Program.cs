using System;
using System.Buffers;
using System.Diagnostics;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Serialization.Metadata;
using DuskMsg;

namespace Bench
{
    /// <summary>Prints a table of generated code beside System.Text.Json. Both write into a buffer that they reuse.</summary>
    internal static class Program
    {
        private const int Rounds = 300;
        private const int PassesInARound = 8;

        private static void Main()
        {
            Entrant[] entrants =
            {
                Dusk("stats | duskmsg", Messages.Stats, Workloads.Stats<Stats>()),
                Dusk("stats | duskmsg, packed", Messages.PackedStats, Workloads.Stats<TightStats>()),
                Json("stats | System.Text.Json", JsonTypes.Default.PlainStats, Workloads.Stats<PlainStats>()),
                Dusk("inventory | duskmsg", Messages.Inventory, Workloads.Inventories(item => item)),
                Json("inventory | System.Text.Json", JsonTypes.Default.ListPlainItem, Workloads.Inventories(item =>
                    new PlainItem { Name = item.Name, Count = item.Count, Cost = item.Cost, Units = item.Units })),
            };

            // They take turns, so that a busy machine slows all alike. The first rounds let the JIT settle.
            for (int round = 0; round < Rounds; round++)
            {
                foreach (Entrant entrant in entrants)
                {
                    entrant.Encoding.RunRound();
                    entrant.Decoding.RunRound();
                }
            }
            Console.WriteLine("| workload | library | bytes | encode, ns | decode, ns | garbage to encode | to decode |");
            Console.WriteLine("|---|---|--:|--:|--:|--:|--:|");
            foreach ((string label, double size, Timing encoding, Timing decoding) in entrants)
            {
                Console.Write($"| {label} | {size:N0} | {encoding.Nanoseconds:N0} | {decoding.Nanoseconds:N0} ");
                Console.WriteLine($"| {encoding.Garbage:N0} | {decoding.Garbage:N0} |");
            }
        }

        private static Entrant Dusk<T>(string label, MessageType<T> type, T[] values)
        {
            var writer = new Writer();
            var pool = new Pool();
            ReadOnlySpan<byte> Encode(T value)
            {
                writer.Clear();
                type.Encode(writer, value);
                return writer.Written;
            }

            return Enter(label, values, Encode, bytes => type.Decode(bytes, pool));
        }

        private static Entrant Json<T>(string label, JsonTypeInfo<T> type, T[] values)
        {
            var buffer = new ArrayBufferWriter<byte>();
            var writer = new Utf8JsonWriter(buffer, new JsonWriterOptions { SkipValidation = true });
            ReadOnlySpan<byte> Encode(T value)
            {
                buffer.ResetWrittenCount();
                writer.Reset();
                JsonSerializer.Serialize(writer, value, type);
                return buffer.WrittenSpan;
            }

            return Enter(label, values, Encode, bytes => JsonSerializer.Deserialize(bytes, type)!);
        }

        private static Entrant Enter<T>(string label, T[] values, Encoder<T> encode, Func<byte[], T> decode)
        {
            byte[][] encoded = values.Select(value => encode(value).ToArray()).ToArray();
            if (!encoded.All(bytes => encode(decode(bytes)).SequenceEqual(bytes)))
            {
                throw new InvalidOperationException($"{label}: a value didn't come back as it was");
            }
            double size = encoded.Average(bytes => bytes.Length);
            return new Entrant(label, size, new Timing(i => encode(values[i])), new Timing(i => decode(encoded[i])));
        }

        private delegate ReadOnlySpan<byte> Encoder<T>(T value);

        private sealed record Entrant(string Label, double Size, Timing Encoding, Timing Decoding);

        /// <summary>What one operation on a sample costs: its time in the best round, and its garbage in the last.</summary>
        private sealed class Timing
        {
            private readonly Action<int> _operation;

            public Timing(Action<int> operation) => _operation = operation;

            public double Nanoseconds { get; private set; } = double.PositiveInfinity;

            public double Garbage { get; private set; }

            public void RunRound()
            {
                const int Count = PassesInARound * Workloads.Samples;
                long allocated = GC.GetAllocatedBytesForCurrentThread();
                long start = Stopwatch.GetTimestamp();
                for (int i = 0; i < Count; i++)
                {
                    _operation(i % Workloads.Samples);
                }
                Nanoseconds = Math.Min(Nanoseconds, Stopwatch.GetElapsedTime(start).TotalNanoseconds / Count);
                Garbage = (double)(GC.GetAllocatedBytesForCurrentThread() - allocated) / Count;
            }
        }
    }
}

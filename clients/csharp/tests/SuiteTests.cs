using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace DuskMsg.Tests
{
    /// <summary>The conformance suite, but for its transcripts.</summary>
    internal static class SuiteTests
    {
        public static void Messages()
        {
            foreach (JsonValue line in Suite.Lines("messages.jsonl"))
            {
                string label = line["label"].Text;
                var writer = new Writer();
                JsonAssembler.WriteMessage(writer, line["json"]);
                Check.Bytes(line["hex"].Text, writer.Written, label);
                Check.Bytes(line["hex"].Text, JsonForm.Parse(Message.Parse(line.Bytes()).ToJson()).Wire.Span, label);
            }
        }

        public static void BadMessages()
        {
            foreach (JsonValue line in Suite.Lines("bad.jsonl"))
            {
                DuskException error = Check.Throws<DuskException>(() => Message.Parse(line.Bytes()), line["label"].Text);
                string word = line["error"].Text.Replace(' ', '-');
                Check.True(error.Word == word || error.Word == $"bad-{word}", $"{line["label"].Text}: {error.Message}");
            }
        }

        public static void PackedPayloads()
        {
            foreach (JsonValue line in Suite.Lines("packed.jsonl"))
            {
                var composer = new Composer();
                var parser = new Parser(line.Bytes());
                foreach (JsonValue value in line["values"].Elements)
                {
                    WriteAndRead(composer, ref parser, value);
                }
                parser.Close();
                Check.Bytes(line["hex"].Text, composer.Payload, line["label"].Text);
            }
        }

        public static void FixedTables()
        {
            foreach (JsonValue line in Suite.Lines("tables.jsonl").Where(line => line.Find("entries") is not null))
            {
                var table = new StringTable(line["entries"].Elements.Select(entry => entry.Text));
                RunPayloads(line, table.Write, table.Read, _ => { });
            }
        }

        public static void LearnedTables()
        {
            foreach (JsonValue line in Suite.Lines("tables.jsonl").Where(line => line.Find("entries") is null))
            {
                var limits = new TableLimits(line.Find("max_entries")?.AsInt() ?? 0, line.Find("max_bytes")?.AsInt() ?? 0);
                var sender = new StringSender(limits);
                RunPayloads(line, sender.Write, new StringReceiver(limits).Read, sent => sender.Acknowledge(sender.Taught(sent)));
            }
        }

        public static void HuffmanCodes()
        {
            static List<int> Read(JsonValue line)
            {
                var parser = new Parser(line.Bytes());
                return ReadAll(ref parser, Huffman.ReadCode(ref parser).Read);
            }

            foreach (JsonValue line in Suite.Lines("huffman.jsonl"))
            {
                string label = line["label"].Text;
                if (line.Find("error") is JsonValue error)
                {
                    Check.Equal(error.Text, Check.Throws<DuskException>(() => Read(line), label).Word, label);
                    continue;
                }
                List<int> symbols = line["symbols"].Elements.ConvertAll(symbol => symbol.AsInt());
                Check.Sequence(symbols, Read(line), label);

                List<ulong> counts = line["counts"].Elements.ConvertAll(count => ulong.Parse(count.Text, CultureInfo.InvariantCulture));
                var code = Huffman.FromCounts(counts);
                var composer = new Composer();
                code.WriteCode(composer);
                symbols.ForEach(symbol => code.Write(composer, symbol));
                Check.Bytes(line["hex"].Text, composer.Payload, label);
            }
        }

        public static void GeneratedTypes()
        {
            var pool = new Pool();
            foreach (JsonValue line in Suite.Lines("types.jsonl"))
            {
                (Retype.Untyped type, Sender from) = TypeOf(line);
                string label = line["label"].Text;
                Check.Equal(line["again"].Text, type.Again(line.Bytes(), from, null), label);
                Check.Equal(line["again"].Text, type.Again(line.Bytes(), from, pool), label);
                if (line["again"].Text == "refused")
                {
                    continue;
                }
                object? value = type.Decode(line.Bytes(), from);
                Suite.Same(line["value"], value is About<Notify> about ? new { about.Id } : value, label);
            }
        }

        public static void Sums()
        {
            foreach (JsonValue line in Suite.Lines("sums.jsonl"))
            {
                Protocol protocol = line["schema"].Text == "game" ? Game.Schema.Protocol : Party.Schema.Protocol;
                Check.Equal(line["fingerprint"].AsLong(), protocol.Fingerprint);
                Check.Sequence(line["kinds"].Elements.Select(kind => kind["name"].Text), protocol.Kinds.Select(kind => kind.Label));
                Check.Sequence(
                    line["kinds"].Elements.SelectMany(kind => kind["sums"].Elements).Select(sum => (uint)sum.AsLong()),
                    protocol.Kinds.SelectMany(kind => kind.Sums));
            }
        }

        /// <summary>Returns the message and the sender of a line of types.jsonl.</summary>
        internal static (Retype.Untyped Type, Sender From) TypeOf(JsonValue line)
        {
            Sender from = Enum.Parse<Sender>(line["from"].Text, ignoreCase: true);
            return (Retype.Of(Kitchen.Schema.Protocol.Find((byte)line["name"].AsInt(), from)!), from);
        }

        private static List<T> ReadAll<T>(ref Parser parser, ParseFunc<T> read)
        {
            var all = new List<T>();
            while (!parser.AtEnd)
            {
                all.Add(read(ref parser));
            }
            return all;
        }

        private static void RunPayloads(
            JsonValue line, Action<Composer, string> write, ParseFunc<string> read, Action<Composer> acknowledge)
        {
            List<string> Read(JsonValue payload)
            {
                var parser = new Parser(payload.Bytes());
                return ReadAll(ref parser, read);
            }

            string label = line["label"].Text;
            var composer = new Composer();
            foreach (JsonValue payload in line["payloads"].Elements)
            {
                if (payload.Find("error") is JsonValue error)
                {
                    Check.Equal(error.Text, Check.Throws<DuskException>(() => Read(payload), label).Word, label);
                    continue;
                }
                List<string> texts = payload["texts"].Elements.ConvertAll(text => text.Text);
                composer.Clear();
                texts.ForEach(text => write(composer, text));
                Check.Bytes(payload["hex"].Text, composer.Payload, label);
                if (!payload.Has("lost"))
                {
                    Check.Sequence(texts, Read(payload), label);
                }
                if (payload.Has("acknowledged"))
                {
                    acknowledge(composer);
                }
            }
        }

        private static void WriteAndRead(Composer composer, ref Parser parser, JsonValue value)
        {
            long integer = value.Find("int")?.AsLong() ?? 0;
            double real = value.Find("float")?.AsDouble() ?? 0;
            string text = value.Find("text")?.Text ?? "";
            int width = value.Find("width")?.AsInt() ?? 0;
            double min = value.Find("min")?.AsDouble() ?? 0;
            double max = value.Find("max")?.AsDouble() ?? 0;
            double step = value.Find("step")?.AsDouble() ?? 0;
            switch (value["as"].Text)
            {
                case "Bool":
                    composer.WriteBool(integer == 1);
                    Check.Equal(integer == 1, parser.ReadBool());
                    break;
                case "Bits":
                    composer.WriteBits((ulong)integer, width);
                    Check.Equal((ulong)integer, parser.ReadBits(width));
                    break;
                case "SignedBits":
                    composer.WriteSignedBits(integer, width);
                    Check.Equal(integer, parser.ReadSignedBits(width));
                    break;
                case "Uvarint":
                    composer.WriteUvarint((ulong)integer);
                    Check.Equal((ulong)integer, parser.ReadUvarint());
                    break;
                case "Varint":
                    composer.WriteVarint(integer);
                    Check.Equal(integer, parser.ReadVarint());
                    break;
                case "Small":
                    composer.WriteSmall((ulong)integer);
                    Check.Equal((ulong)integer, parser.ReadSmall());
                    break;
                case "SignedSmall":
                    composer.WriteSignedSmall(integer);
                    Check.Equal(integer, parser.ReadSignedSmall());
                    break;
                case "IntIn":
                    composer.WriteIntIn(integer, (long)min, (long)max);
                    Check.Equal(integer, parser.ReadIntIn((long)min, (long)max));
                    break;
                case "Float64":
                    composer.WriteDouble(real);
                    Check.Equal(real, parser.ReadDouble());
                    break;
                case "FloatIn":
                    composer.WriteDoubleIn(real, min, max, step);
                    Check.True(Math.Abs(real - parser.ReadDoubleIn(min, max, step)) <= step / 2);
                    break;
                case "String":
                    composer.WriteString(text);
                    Check.Equal(text, parser.ReadString());
                    break;
                case "StringIn":
                    var table = new StringTable(value["table"].Elements.Select(entry => entry.Text));
                    table.Write(composer, text);
                    Check.Equal(text, table.Read(ref parser));
                    break;
                default:
                    throw new InvalidOperationException($"the suite has a new method: {value["as"].Text}");
            }
        }
    }
}

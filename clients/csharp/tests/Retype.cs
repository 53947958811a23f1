using System;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace DuskMsg.Tests
{
    /// <summary>The program for conformtest.Typed: it decodes messages, and encodes their values again.</summary>
    internal static class Retype
    {
        private static readonly Pool Pool = new();
        private static readonly Writer Writer = new();

        /// <summary>Answers each line of the input, by the generated code of a protocol.</summary>
        public static void Run(Protocol protocol)
        {
            for (int count = 0; Console.ReadLine() is string line; count++)
            {
                string[] words = line.Split(' ');
                Sender from = Enum.Parse<Sender>(words[0], ignoreCase: true);
                MessageType type = protocol.Find(byte.Parse(words[1], CultureInfo.InvariantCulture), from)!;

                // Most use the pool, which must leave nothing over from the messages before.
                Console.WriteLine(Of(type).Again(Hex.Decode(words[2]), from, count % 4 == 0 ? null : Pool));
            }
        }

        public static Protocol ProtocolIn(Assembly assembly, string generated) =>
            (Protocol)assembly.GetType($"{generated}.Schema")!.GetField("Protocol")!.GetValue(null)!;

        /// <summary>Returns a way to use a message type whose value's type isn't known here.</summary>
        public static Untyped Of(MessageType type) =>
            (Untyped)Activator.CreateInstance(typeof(Typed<>).MakeGenericType(type.GetType().GenericTypeArguments.Single()), type)!;

        internal abstract class Untyped
        {
            public abstract object? Decode(byte[] bytes, Sender from);

            /// <summary>Decodes and encodes again. The result is valid until the next call.</summary>
            public abstract ReadOnlySpan<byte> Recode(byte[] bytes, Sender from);

            /// <summary>Is Recode, but returns hex, "refused" or "unsendable".</summary>
            public abstract string Again(byte[] bytes, Sender from, Pool? pool);
        }

        private sealed class Typed<T> : Untyped
        {
            private readonly MessageType<T> _type;

            public Typed(MessageType<T> type) => _type = type;

            public override object? Decode(byte[] bytes, Sender from) => _type.Decode(bytes, from: from);

            public override ReadOnlySpan<byte> Recode(byte[] bytes, Sender from) => Encode(_type.Decode(bytes, Pool, from));

            public override string Again(byte[] bytes, Sender from, Pool? pool)
            {
                string failure = "refused";
                try
                {
                    T value = _type.Decode(bytes, pool, from);
                    failure = "unsendable";
                    return Hex.Encode(Encode(value));
                }
                catch (DuskException)
                {
                    return failure;
                }
            }

            private ReadOnlySpan<byte> Encode(T value)
            {
                Writer.Clear();
                _type.Encode(Writer, value);
                return Writer.Written;
            }
        }
    }
}

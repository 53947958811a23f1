namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Text;

    /// <summary>Why something was refused.</summary>
    public enum ErrorCode
    {
        /// <summary>The input ends inside a message or a value.</summary>
        Truncated,
        /// <summary>A type code stands for no container.</summary>
        UnknownType,
        /// <summary>Text is not validly encoded.</summary>
        BadString,
        /// <summary>A count or a length is impossible.</summary>
        BadCount,
        /// <summary>Lists nest deeper than the limit.</summary>
        TooDeep,
        /// <summary>A message or a string is larger than the limit.</summary>
        TooLarge,
        /// <summary>Something follows the one message or payload that was asked for.</summary>
        Trailing,
        /// <summary>Something that is needed is absent.</summary>
        Missing,
        /// <summary>A message has another container or name than the one that is wanted.</summary>
        WrongType,
        /// <summary>A value is outside its range, or longer than its max.</summary>
        OutOfRange,
        /// <summary>The input breaks some other rule of its form.</summary>
        Syntax,
    }

    /// <summary>What encoding and decoding throw. Its text never shows a value, which may be a secret.</summary>
    public sealed class DuskException : Exception
    {
        private static readonly string[] Words =
        {
            "truncated", "unknown-type", "bad-string", "bad-count", "too-deep", "too-large",
            "trailing", "missing", "wrong-type", "out-of-range", "syntax",
        };

        internal DuskException(ErrorCode code, string detail, IReadOnlyList<byte>? path = null, long? offset = null)
        {
            Code = code;
            Detail = detail;
            Path = path ?? Array.Empty<byte>();
            Offset = offset;
        }

        /// <summary>The cause.</summary>
        public ErrorCode Code { get; }

        /// <summary>The cause as every language's client spells it, such as "bad-string".</summary>
        public string Word => Words[(int)Code];

        /// <summary>The cause in a sentence.</summary>
        internal string Detail { get; }

        /// <summary>The names of the messages around the fault, outermost first.</summary>
        public IReadOnlyList<byte> Path { get; }

        /// <summary>The byte of the input at which the fault is, if there was input.</summary>
        public long? Offset { get; }

        /// <inheritdoc/>
        public override string Message
        {
            get
            {
                var text = new StringBuilder("dusk: ");
                if (Offset is long offset)
                {
                    text.Append("byte ").Append(offset).Append(Path.Count > 0 ? ", " : ": ");
                }
                if (Path.Count > 0)
                {
                    text.Append("in ").AppendJoin('/', Path).Append(": ");
                }
                return text.Append(Word).Append(": ").Append(Detail).ToString();
            }
        }

        /// <summary>Returns the same fault at another place.</summary>
        internal DuskException At(IReadOnlyList<byte> path, long? offset) => new(Code, Detail, path, offset);
    }
}

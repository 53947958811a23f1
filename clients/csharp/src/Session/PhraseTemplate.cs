namespace DuskMsg.Netcode
{
    using System.Collections.Generic;
    using System.Globalization;
    using System.Text;
    using System.Text.RegularExpressions;

    /// <summary>Text with holes, as docs/wire/phrases.md has it.</summary>
    internal sealed class PhraseTemplate
    {
        private const int MaxBytes = 1000;

        private static readonly Regex Tokens = new(@"\{\{|\}\}|\{[A-Za-z0-9_]+\}|[{}]|[^{}]+");

        private readonly List<string> _holes; // their names, in the order of the arguments
        private readonly List<(string? Text, int Hole)> _parts = new();

        /// <summary>Reads a template, or with an original, a translation of that.</summary>
        public PhraseTemplate(string text, PhraseTemplate? original = null)
        {
            if (Encoding.UTF8.GetByteCount(text) > MaxBytes)
            {
                throw new DuskException(ErrorCode.TooLarge, $"a template has more than {MaxBytes} bytes");
            }
            _holes = original?._holes ?? new List<string>();
            foreach (Match match in Tokens.Matches(text))
            {
                string token = match.Value;
                if (token is "{" or "}")
                {
                    throw new DuskException(ErrorCode.Syntax, $"the template {Printable.Quote(text)} has a stray {token}");
                }
                if (token is "{{" or "}}" || token[0] != '{')
                {
                    _parts.Add((token is "{{" or "}}" ? token[1..] : token, 0));
                    continue;
                }
                if (!_holes.Contains(token))
                {
                    _holes.Add(original is null
                        ? token
                        : throw new DuskException(ErrorCode.Syntax, $"the translation {Printable.Quote(text)} has {token}, which its key lacks"));
                }
                _parts.Add((null, _holes.IndexOf(token)));
            }
        }

        /// <summary>Reads an argument for each hole, and returns the text with those.</summary>
        public string Fill(ref Parser parser)
        {
            var arguments = new string[_holes.Count];
            for (int i = 0; i < arguments.Length; i++)
            {
                arguments[i] = parser.ReadBool() ? parser.ReadVarint().ToString(CultureInfo.InvariantCulture) : parser.ReadString();
            }
            var filled = new StringBuilder();
            foreach (var (text, hole) in _parts)
            {
                // A hole may repeat a long argument hundreds of times, so count while joining.
                if (filled.Append(text ?? arguments[hole]).Length > Layout.MaxStringSize)
                {
                    throw new DuskException(ErrorCode.TooLarge, "a phrase has more text than a string holds");
                }
            }
            return filled.ToString();
        }
    }
}

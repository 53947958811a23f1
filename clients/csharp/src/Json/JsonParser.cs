namespace DuskMsg
{
    using System;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Text;

    /// <summary>Reads JSON. It keeps numbers as they were written and lone surrogates, and refuses a repeated key.</summary>
    internal sealed class JsonParser
    {
        private readonly string _text;
        private int _position;

        private JsonParser(string text) => _text = text;

        /// <summary>The next character, or NUL at the end.</summary>
        private char Next => _position < _text.Length ? _text[_position] : '\0';

        /// <summary>Reads one value, in which arrays and objects nest at most this deep.</summary>
        public static JsonValue Parse(string text, int maxDepth)
        {
            var parser = new JsonParser(text);
            JsonValue value = parser.ReadValue(maxDepth);
            parser.SkipSpace();
            return parser._position == text.Length ? value : throw parser.Fault("text follows the message");
        }

        private DuskException Fault(string detail) => new(ErrorCode.Syntax, $"{detail}, at character {_position}");

        private void SkipSpace()
        {
            while (Next is ' ' or '\t' or '\r' or '\n')
            {
                _position++;
            }
        }

        private bool Accept(string mark)
        {
            bool found = _text.AsSpan(_position).StartsWith(mark, StringComparison.Ordinal);
            _position += found ? mark.Length : 0;
            return found;
        }

        private bool AcceptAfterSpace(string mark)
        {
            SkipSpace();
            return Accept(mark);
        }

        private void Expect(string mark)
        {
            if (!AcceptAfterSpace(mark))
            {
                throw Fault($"want {mark}");
            }
        }

        private JsonValue ReadValue(int depthLeft)
        {
            if (depthLeft < 0)
            {
                throw new DuskException(ErrorCode.TooDeep, "the JSON nests deeper than a message may");
            }
            SkipSpace();
            return new JsonValue(Next switch
            {
                '[' => ReadArray(depthLeft - 1),
                '{' => ReadObject(depthLeft - 1),
                '"' => ReadString(),
                _ when Accept("true") => true,
                _ when Accept("false") => false,
                _ when Accept("null") => null,
                _ => ReadNumber(),
            });
        }

        private List<JsonValue> ReadArray(int depthLeft)
        {
            var elements = new List<JsonValue>();
            Expect("[");
            while (HasMore(elements.Count, "]"))
            {
                elements.Add(ReadValue(depthLeft));
            }
            return elements;
        }

        private Dictionary<string, JsonValue> ReadObject(int depthLeft)
        {
            var members = new Dictionary<string, JsonValue>();
            Expect("{");
            while (HasMore(members.Count, "}"))
            {
                string key = ReadString();
                Expect(":");
                if (!members.TryAdd(key, ReadValue(depthLeft)))
                {
                    throw Fault("a key is repeated");
                }
            }
            return members;
        }

        /// <summary>Passes the closing mark, or the comma that comes after this many elements.</summary>
        private bool HasMore(int count, string closing)
        {
            if (AcceptAfterSpace(closing))
            {
                return false;
            }
            if (count > 0)
            {
                Expect(",");
            }
            return true;
        }

        private JsonValue.Numeral ReadNumber()
        {
            int start = _position;
            Accept("-");
            if (!Accept("0"))
            {
                SkipDigits();
            }
            if (Accept("."))
            {
                SkipDigits();
            }
            if (Accept("e") || Accept("E"))
            {
                _position += Next is '+' or '-' ? 1 : 0;
                SkipDigits();
            }
            return new JsonValue.Numeral(_text[start.._position]);
        }

        private void SkipDigits()
        {
            int start = _position;
            while (Next is >= '0' and <= '9')
            {
                _position++;
            }
            if (_position == start)
            {
                throw Fault("want a value");
            }
        }

        private string ReadString()
        {
            Expect("\"");
            var text = new StringBuilder();
            while (!Accept("\""))
            {
                if (Next < ' ')
                {
                    throw Fault("the string has a control character, or no end");
                }
                text.Append(Accept("\\") ? ReadEscape() : _text[_position++]);
            }
            return text.ToString();
        }

        private char ReadEscape()
        {
            const int UnitDigits = 4;
            int brief = "\"\\/bfnrt".IndexOf(Next, StringComparison.Ordinal);
            if (brief >= 0)
            {
                _position++;
                return "\"\\/\b\f\n\r\t"[brief];
            }
            if (Accept("u") && _text.Length - _position >= UnitDigits
                && ushort.TryParse(_text.AsSpan(_position, UnitDigits), NumberStyles.AllowHexSpecifier, null, out ushort unit))
            {
                _position += UnitDigits;
                return (char)unit;
            }
            throw Fault("the escape is not JSON's");
        }
    }
}

namespace DuskMsg.Netcode
{
    using System.Collections.Generic;
    using System.Linq;
    using System.Text;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>Has a client take text by template. Handlers still get strings, translated if you give translations.</summary>
    public sealed class Phrases
    {
        private const int MaxTemplates = 4096;
        private const int MaxTableBytes = 128 << 10;

        private readonly Dictionary<string, PhraseTemplate> _translations = new();

        /// <summary>Each key is one of the server's templates, whose holes its translation may move or leave out.</summary>
        /// <exception cref="DuskException">A key or a translation is malformed.</exception>
        public Phrases(IReadOnlyDictionary<string, string>? translations = null)
        {
            foreach (var (key, translation) in translations ?? new Dictionary<string, string>())
            {
                _translations.Add(key, new PhraseTemplate(translation, new PhraseTemplate(key)));
            }
        }

        /// <summary>Reads the table in a welcome.</summary>
        internal Phrasebook Learn(Message welcome)
        {
            List<string> texts = welcome.StringsAt(FIELD_AUTH_PHRASES);
            if (texts.Count > MaxTemplates || texts.Sum(text => Encoding.UTF8.GetByteCount(text)) > MaxTableBytes)
            {
                throw new DuskException(ErrorCode.TooLarge, "the server has too many phrases", new[] { MSG_AUTH, FIELD_AUTH_PHRASES });
            }
            List<PhraseTemplate> original = texts.ConvertAll(text => new PhraseTemplate(text));
            List<PhraseTemplate>? translated = _translations.Count == 0
                ? null
                : texts.Select((text, i) => _translations.GetValueOrDefault(text, original[i])).ToList();
            return new Phrasebook(original, translated);
        }
    }

    /// <summary>The templates of one session, which turn its phrases back into strings.</summary>
    internal sealed class Phrasebook
    {
        private const ContainerType PhraseType = (ContainerType)68;
        private const int MaxExpandedBytes = 1 << 20;

        private readonly List<PhraseTemplate> _original;
        private readonly List<PhraseTemplate>? _translated;
        private readonly Writer _writer = new();
        private int _bytesLeft;

        public Phrasebook(List<PhraseTemplate> original, List<PhraseTemplate>? translated)
        {
            _original = original;
            _translated = translated;
        }

        /// <summary>Returns a message with strings for its phrases, which is valid until the next call.</summary>
        /// <remarks>It has the server's words if the translation would break the schema.</remarks>
        public Message Expand(Message message, Handlers handlers)
        {
            // What an envelope holds is expanded once it is out, where the schema can judge its translation.
            if (message.Name == MSG_ROOM || !HoldsPhrase(message))
            {
                return message;
            }
            if (_translated is not null)
            {
                try
                {
                    Message translated = Rewrite(message, _translated);
                    handlers.Validate(translated);
                    return translated;
                }
                catch (DuskException)
                {
                    // If the server's words fail too, theirs is the error to report.
                }
            }
            return Rewrite(message, _original);
        }

        private static bool HoldsPhrase(Message message)
        {
            if (message.Type != ContainerType.List)
            {
                return message.Type == PhraseType;
            }
            foreach (Message field in message.Fields)
            {
                if (HoldsPhrase(field))
                {
                    return true;
                }
            }
            return false;
        }

        private Message Rewrite(Message message, List<PhraseTemplate> table)
        {
            _writer.Clear();
            _bytesLeft = MaxExpandedBytes;
            Write(message, table);
            return new Message(_writer.Written);
        }

        private void Write(Message message, List<PhraseTemplate> table)
        {
            if (message.Type == PhraseType)
            {
                _writer.WriteString(message.Name, TextOf(message, table));
            }
            else if (message.Type == ContainerType.List)
            {
                (message.Id is long id ? _writer.About(id) : _writer).BeginList(message.Name);
                foreach (Message field in message.Fields)
                {
                    Write(field, table);
                }
                _writer.EndList();
            }
            else
            {
                _writer.Write(message);
            }
        }

        private string TextOf(Message phrase, List<PhraseTemplate> table)
        {
            var parser = new Parser(phrase.AsBytes());
            ulong index = parser.ReadUvarint();
            if (index >= (ulong)table.Count)
            {
                throw new DuskException(ErrorCode.OutOfRange, $"there is no phrase {index}", new[] { phrase.Name });
            }
            string text = table[(int)index].Fill(ref parser);
            parser.Close();
            _bytesLeft -= Encoding.UTF8.GetByteCount(text);
            return _bytesLeft >= 0
                ? text
                : throw new DuskException(ErrorCode.TooLarge, $"a message's phrases come to more than {MaxExpandedBytes} bytes");
        }
    }
}

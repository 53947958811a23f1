namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading;
    using System.Threading.Tasks;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>Puts questions to the player, and gives an answer to each in their order, or null to decline.</summary>
    /// <param name="questions">What the server asks.</param>
    /// <param name="withdrawn">Is cancelled if the server stops waiting.</param>
    public delegate Task<IReadOnlyList<string>?> Answerer(IReadOnlyList<Question> questions, CancellationToken withdrawn);

    /// <summary>Something that a server asks the player, at login or during play.</summary>
    public sealed class Question
    {
        private Question(Message question)
        {
            Name = question.Name;
            Prompt = question.StringAt(FIELD_QUERY_PROMPT);
            Options = question.StringsAt(FIELD_QUERY_OPTIONS);
            IsHidden = question.IntAt(FIELD_QUERY_HIDDEN) != 0;
            Timeout = question.MillisecondsAt(FIELD_QUERY_TIMEOUT);
        }

        /// <summary>The server's number for it.</summary>
        public byte Name { get; }

        /// <summary>For the player to read.</summary>
        public string Prompt { get; }

        /// <summary>With none, the answer is free text.</summary>
        public IReadOnlyList<string> Options { get; }

        /// <summary>The answer is a secret, which must not be shown.</summary>
        public bool IsHidden { get; }

        /// <summary>During play, how long the server waits. Otherwise zero.</summary>
        public TimeSpan Timeout { get; }

        internal static List<Question> ReadAll(Message list)
        {
            var questions = new List<Question>();
            foreach (Message question in list.Fields)
            {
                questions.Add(new Question(question));
            }
            return questions;
        }
    }

    /// <summary>Questions that have been put to the player. Disposing withdraws them, if they are still open.</summary>
    internal sealed class Interview : IDisposable
    {
        private readonly CancellationTokenSource _withdrawal = new();
        private readonly List<Question> _questions;
        private readonly Task<IReadOnlyList<string>?> _answers;

        public Interview(Answerer? answerer, List<Question> questions)
        {
            _questions = questions;
            try
            {
                _answers = answerer?.Invoke(questions, _withdrawal.Token) ?? Task.FromResult<IReadOnlyList<string>?>(null);
            }
            catch (Exception error)
            {
                _answers = Task.FromException<IReadOnlyList<string>?>(error);
            }
        }

        public bool IsDone => _answers.IsCompleted;

        /// <summary>Adds all the answers to a sheet, or throws and adds none. It returns false if the player declined.</summary>
        public bool TryFill(AnswerSheet sheet)
        {
            IReadOnlyList<string>? answers = _answers.GetAwaiter().GetResult();
            if (answers is not null)
            {
                sheet.Add(_questions, answers);
            }
            return answers is not null;
        }

        public void Dispose()
        {
            if (!IsDone)
            {
                _withdrawal.Cancel();
            }
        }
    }

    /// <summary>The answers that have been given, by the names of their questions.</summary>
    internal sealed class AnswerSheet
    {
        private readonly SortedDictionary<byte, (bool IsHidden, string Text)> _answers = new();

        public void Add(List<Question> questions, IReadOnlyList<string> answers)
        {
            for (int i = 0; i < questions.Count; i++)
            {
                Question question = questions[i];
                if (answers.ElementAtOrDefault(i) is not string answer || (question.Options.Count > 0 && !question.Options.Contains(answer)))
                {
                    throw new SessionException(SessionError.Answer, $"the answer to {Printable.Quote(question.Prompt)} is missing, or not an option");
                }
            }
            for (int i = 0; i < questions.Count; i++)
            {
                _answers[questions[i].Name] = (questions[i].IsHidden, answers[i]);
            }
        }

        /// <summary>Writes a list of the open answers and one of the hidden ones, less any that is empty.</summary>
        public void Write(Writer writer, byte openName, byte secretName)
        {
            foreach (var part in _answers.GroupBy(answer => answer.Value.IsHidden).OrderBy(part => part.Key))
            {
                writer.BeginList(part.Key ? secretName : openName);
                foreach (var answer in part)
                {
                    writer.WriteString(answer.Key, answer.Value.Text);
                }
                writer.EndList();
            }
        }
    }
}

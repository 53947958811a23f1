namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>The questions of one session that wait for the player.</summary>
    internal sealed class OpenQueries
    {
        private readonly Client _client;
        private readonly List<(long Id, Interview Interview, TimeSpan Deadline)> _open = new();

        public OpenQueries(Client client) => _client = client;

        public void Ask(Message query)
        {
            long id = query.Id ?? throw new DuskException(ErrorCode.Missing, "a query has no id", new[] { query.Name });
            List<Question> questions = Question.ReadAll(query);
            TimeSpan timeout = questions.Count > 0 ? questions[0].Timeout : TimeSpan.Zero;
            TimeSpan deadline = timeout > TimeSpan.Zero ? _client.Now + timeout : TimeSpan.MaxValue;
            _open.Add((id, new Interview(_client.Options.Query, questions), deadline));
        }

        /// <summary>Replies to those that the player is done with, and withdraws those that the server has given up.</summary>
        public void Poll(Session session)
        {
            for (int i = 0; i < _open.Count; i++)
            {
                var (id, interview, deadline) = _open[i];
                if (interview.IsDone || _client.Now >= deadline)
                {
                    _open.RemoveAt(i--);
                    session.Send(Reply(id, interview));
                    _client.Guard(interview.Dispose);
                }
            }
        }

        public void WithdrawAll()
        {
            foreach (var (_, interview, _) in _open)
            {
                _client.Guard(interview.Dispose);
            }
        }

        /// <summary>Returns the answers, or none if the game declined, threw or took too long.</summary>
        private ReadOnlySpan<byte> Reply(long id, Interview interview)
        {
            var writer = new Writer();
            try
            {
                var sheet = new AnswerSheet();
                if (interview.IsDone && interview.TryFill(sheet))
                {
                    writer.About(id).BeginList(MSG_QUERY);
                    sheet.Write(writer, FIELD_REPLY_ANSWERS, FIELD_REPLY_SECRETS);
                    writer.EndList();
                    return writer.Written;
                }
            }
            catch (Exception error)
            {
                _client.Options.OnError(error);
            }
            writer.About(id).BeginList(MSG_QUERY);
            writer.EndList();
            return writer.Written;
        }
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using DuskMsg.Netcode;
using Kitchen;

namespace DuskMsg.Tests
{
    internal static class SessionTranscriptTests
    {
        public static void EachTranscriptIsFollowed()
        {
            foreach (JsonValue line in Suite.Lines("sessions.jsonl"))
            {
                List<JsonValue> steps = line["steps"].Elements;
                using var runner = new Runner(steps[0]);
                for (int i = 1; i < steps.Count; i++)
                {
                    runner.Take(steps[i], $"{line["label"].Text}, step {i}");
                }
                runner.CheckNothingIsLeft(line["label"].Text);
            }
        }

        private sealed class Runner : IDisposable
        {
            private static readonly byte[] ClientsOwnFields = { WireNames.FIELD_AUTH_CLIENT, WireNames.FIELD_AUTH_FEATURES, WireNames.FIELD_AUTH_INSTANCE };

            private readonly ScriptedServer _server;
            private readonly List<(string Step, string Detail)> _seen = new();
            private TaskCompletionSource<IReadOnlyList<string>?> _answers = new();

            public Runner(JsonValue connect)
            {
                _server = new ScriptedServer(Schema.Protocol, options =>
                {
                    options.Player = connect["player"].Text;
                    options.Pass = connect["pass"].Text;
                    options.Phrases = new Phrases();
                    options.Answer = options.Query = Ask;
                    // A wait before dialling is then too short to bring on a request for a receipt.
                    options.MinBackoff = options.MaxBackoff = TimeSpan.FromMilliseconds(1);
                });
                Client.Joined += session => _seen.Add(("joins", $"{session.Id}"));
                Client.Left += _ => _seen.Add(("leaves", ""));
                Client.Away += _ => _seen.Add(("away", ""));
                Client.Back += () => _seen.Add(("back", ""));
                Client.Failed += cause => _seen.Add(("fails", ((RefusalException)cause).Reason));
                Client.On(Messages.Chat, text => _seen.Add(("hears", text)));
                Client.Connect(connect["address"].Text);
            }

            private Client Client => _server.Client;

            public void Take(JsonValue step, string place)
            {
                switch (step["step"].Text)
                {
                    case "receive":
                        _server.Send(step.Bytes());
                        break;
                    case "cut":
                        _server.Cut();
                        break;
                    case "answer":
                        List<string> answers = step["answers"].Elements.ConvertAll(answer => answer.Text);
                        _answers.SetResult(answers.Count > 0 ? answers : null);
                        break;
                    case "say":
                        Client.Send(Messages.Chat, step["text"].Text);
                        break;
                    case "call":
                        _ = Call(step["dish"].Text);
                        break;
                    case "quit":
                        Client.Quit();
                        break;
                    case "dials":
                        _server.Wait(0.01);
                        Check.Equal(step["address"].Text, _server.Dialled.Dequeue(), place);
                        break;
                    case "writes":
                        Check.True(_server.Written!.Count > 0, $"{place}: nothing was written");
                        Check.Equal(Comparable(Message.Parse(step.Bytes())), Comparable(_server.Written.Dequeue().View), place);
                        break;
                    default:
                        Expect(step["step"].Text, DetailOf(step), place);
                        break;
                }
                Client.Poll();
            }

            public void CheckNothingIsLeft(string label)
            {
                Check.Sequence(Array.Empty<(string, string)>(), _seen, label);
                Check.Sequence(Array.Empty<StoredMessage>(), _server.Written!, label);
                Check.Sequence(Array.Empty<string>(), _server.Dialled, label);
            }

            public void Dispose() => _server.Dispose();

            private static string DetailOf(JsonValue step) => step["step"].Text switch
            {
                "joins" => step["id"].Text,
                "fails" => step["reason"].Text,
                "hears" => step["text"].Text,
                "ends" => $"{step["dish"].Text}: {step["outcome"].Text}",
                "asks" => string.Concat(step["questions"].Elements.Select(question =>
                    Spell(question["prompt"].Text, question["options"].Elements.Select(option => option.Text), question.Has("hidden")))),
                _ => "",
            };

            private static string Spell(string prompt, IEnumerable<string> options, bool hidden) => $"{prompt} [{string.Join("|", options)}] {hidden};";

            private static string Comparable(Message message) =>
                message.Name == WireNames.MSG_AUTH ? Unordered(message, ClientsOwnFields) : Hex.Encode(message.Wire);

            private static string Unordered(Message list, params byte[] leftOut)
            {
                var fields = new List<string>();
                foreach (Message field in list.Fields)
                {
                    if (!leftOut.Contains(field.Name))
                    {
                        fields.Add(field.Type == ContainerType.List ? Unordered(field) : Hex.Encode(field.Wire));
                    }
                }
                return $"{list.Name}{{{string.Join(" ", fields.OrderBy(field => field, StringComparer.Ordinal))}}}";
            }

            private void Expect(string step, string detail, string place)
            {
                int index = _seen.FindIndex(seen => seen.Step == step);
                Check.True(index >= 0, $"{place}: want {step} {detail}");
                Check.Equal(detail, _seen[index].Detail, place);
                _seen.RemoveAt(index);
            }

            private Task<IReadOnlyList<string>?> Ask(IReadOnlyList<Question> questions, CancellationToken withdrawn)
            {
                _seen.Add(("asks", string.Concat(questions.Select(question => Spell(question.Prompt, question.Options, question.IsHidden)))));
                _answers = new();
                return _answers.Task;
            }

            private async Task Call(string dish)
            {
                string outcome;
                try
                {
                    Jar jar = await Client.CallAsync(Calls.Sample, new Sample { Dish = new Dish { Name = dish } });
                    outcome = $"result {jar.Recipe}";
                }
                catch (CallFailedException<SampleFailure> error)
                {
                    outcome = $"failure {error.Failure.Why}";
                }
                catch (Exception error)
                {
                    outcome = error is CallException { Code: "unhandled" or "invalid" or "limit" or "stale" } ? "rejected" : "unknown";
                }
                _seen.Add(("ends", $"{dish}: {outcome}"));
            }
        }
    }
}

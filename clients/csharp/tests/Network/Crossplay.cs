using System;
using System.Collections.Concurrent;
using System.Globalization;
using System.Linq;
using System.Threading;
using DuskMsg.Netcode;
using Track;

namespace DuskMsg.Tests.Network
{
    /// <summary>The C# player of crossplay_test.go, which describes the commands that it reads.</summary>
    internal static class Crossplay
    {
        public static void Run(string url)
        {
            using var commands = new BlockingCollection<string>();
            new Thread(() => ReadLines(commands)) { IsBackground = true }.Start();
            using var bed = new Bed("crossplay");
            Player player = bed.Racer(options => options.Player = "csharp", url);
            while (!commands.IsCompleted)
            {
                player.Client.Poll();
                if (commands.TryTake(out string? line, millisecondsTimeout: 2))
                {
                    string[] words = line.Split(' ');
                    Obey(player, words[0], words[^1]);
                }
            }
        }

        private static void ReadLines(BlockingCollection<string> commands)
        {
            while (Console.ReadLine() is string line)
            {
                commands.Add(line);
            }
            commands.CompleteAdding();
        }

        private static void Obey(Player player, string command, string argument)
        {
            View<Sign> signs = player.Mirror.View(Kinds.Sign);
            switch (command)
            {
                case "step":
                    player.Mirror.Input(Messages.Step, sbyte.Parse(argument, CultureInfo.InvariantCulture));
                    break;
                case "sign":
                    signs.Create(new Sign { Text = argument });
                    break;
                case "redirect":
                    player.Order("redirect", argument);
                    break;
                default:
                    var entities = player.Runners.Select(runner => (runner.Id, runner.Owner, Text: $"{runner.Value.Name}={(int)runner.Value.X}"))
                        .Concat(signs.Select(sign => (sign.Id, sign.Owner, sign.Value.Text)));
                    string sight = string.Join(" ", entities.OrderBy(each => each.Id).Select(each => $"{each.Id}/{each.Owner}/{each.Text}"));
                    Console.WriteLine($"{player.Story}| {sight}");
                    break;
            }
        }
    }
}

using System;
using System.Threading.Tasks;
using DuskMsg.Netcode;
using Track;

namespace DuskMsg.Tests.Network
{
    /// <summary>The network code that docs/csharp.md shows.</summary>
    internal static class Manual
    {
        public static Client Connect(string address)
        {
            var client = new Client(Schema.Protocol, new ClientOptions { Player = "ada", Pass = "sesame" });
            client.On(Messages.Say, text => Console.WriteLine(text));
            client.Joined += session => client.Send(Messages.Order, new Order { Verb = "report" });
            client.Failed += cause => Console.WriteLine(cause.Message);
            client.Connect(address);
            return client;
        }

        public static async Task<string> Buy(Client client, int price)
        {
            try
            {
                Item item = await client.CallAsync(Calls.Buy, new Buy { Price = price });
                return $"You have a {item.Name}.";
            }
            catch (CallFailedException<Shortfall> no)
            {
                return $"You lack {no.Failure.Missing} gold.";
            }
        }

        public static float PredictX(Mirror mirror, Remote<Runner> runner)
        {
            float x = runner.Value.X;
            foreach (sbyte step in mirror.Pending(Messages.Step))
            {
                x += step; // the game's own rule
            }
            return x;
        }

        public static long PutUpSign(View<Sign> signs)
        {
            long id = signs.Create(new Sign { Text = "start" });
            Sign sign = signs.Predicted(id)!;
            sign.Text = "finish";
            signs.Write(id, sign);
            return id;
        }
    }
}

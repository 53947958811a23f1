using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using DuskMsg.Netcode;
using DuskMsg.Tests.Engines;

namespace DuskMsg.Tests.Network
{
    internal static class ManualTests
    {
        public static void TheFirstExampleLogsInAndCalls()
        {
            using Client client = Manual.Connect(Bed.Url);
            Bed.Until(client.Poll, () => client.Session is not null);
            Task<string[]> replies = Task.WhenAll(Manual.Buy(client, 5), Manual.Buy(client, 12));
            Bed.Until(client.Poll, () => replies.IsCompleted);
            Check.Equal("You have a sword. You lack 2 gold.", string.Join(" ", replies.Result));
        }

        public static void TheUnityScriptMovesItsRunner()
        {
            var script = new UnityRace { Address = Bed.Url, RunnerPrefab = new UnityEngine.GameObject() };
            void Call(string method) => typeof(UnityRace).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Instance)!.Invoke(script, null);
            void Frame()
            {
                Call("FixedUpdate");
                Call("Update");
            }

            Call("Start");
            Bed.Until(Frame, () => script.Scene.Any(body => body.transform.position.x >= 2));
            Call("OnDestroy");
        }

        public static void TheGodotScriptMovesItsRunner()
        {
            var script = new GodotRace { Address = Bed.Url, RunnerScene = new Godot.PackedScene() };
            void Frame()
            {
                script._PhysicsProcess(0.02);
                script._Process(0.02);
            }

            script._Ready();
            Bed.Until(Frame, () => script.Children.Any(body => body.Position.X >= 2));
            script._ExitTree();
        }
    }
}

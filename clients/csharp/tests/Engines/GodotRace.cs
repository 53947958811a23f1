using System.Collections.Generic;
using DuskMsg.Netcode;
using Godot;
using Track;

namespace DuskMsg.Tests.Engines
{
    public partial class GodotRace : Node
    {
        [Export] public string Address = "tcp://localhost:7424";
        [Export] public PackedScene RunnerScene = null!;

        private readonly Dictionary<long, Node2D> _bodies = new();
        private Client _client = null!;
        private Mirror _mirror = null!;

        public override void _Ready()
        {
            var options = new ClientOptions { Player = "ada", Pass = "sesame", OnError = error => GD.PushError(error.ToString()) };
            _client = new Client(Schema.Protocol, options);
            _mirror = new Mirror(_client);
            View<Runner> runners = _mirror.View(Kinds.Runner);
            runners.Entered += runner => AddChild(_bodies[runner.Id] = RunnerScene.Instantiate<Node2D>());
            runners.Left += (runner, destroyed) =>
            {
                _bodies[runner.Id].QueueFree();
                _bodies.Remove(runner.Id);
            };
            new Rooms(_client).Join(kind: "race");
            _client.Connect(Address);
        }

        public override void _Process(double delta)
        {
            _client.Poll();
            foreach (Remote<Runner> runner in _mirror.View(Kinds.Runner))
            {
                _bodies[runner.Id].Position = new Vector2(runner.Smooth().X, 0);
            }
        }

        public override void _PhysicsProcess(double delta) // set the physics rate to the room's
        {
            if (_mirror.IsSynced && _mirror.Waiting < 30)
            {
                _mirror.Input(Messages.Step, (sbyte)Input.GetAxis("ui_left", "ui_right"));
            }
        }

        public override void _ExitTree() => _client.Quit();
    }
}

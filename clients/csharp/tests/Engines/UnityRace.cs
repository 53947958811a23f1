using System.Collections.Generic;
using DuskMsg.Netcode;
using Track;
using UnityEngine;

namespace DuskMsg.Tests.Engines
{
    public class UnityRace : MonoBehaviour
    {
        public string Address = "tcp://localhost:7424";
        public GameObject RunnerPrefab = null!;

        private readonly Dictionary<long, GameObject> _bodies = new();
        private Client _client = null!;
        private Mirror _mirror = null!;

        private void Start()
        {
            var options = new ClientOptions { Player = "ada", Pass = "sesame", OnError = Debug.LogException };
            _client = new Client(Schema.Protocol, options);
            _mirror = new Mirror(_client);
            View<Runner> runners = _mirror.View(Kinds.Runner);
            runners.Entered += runner => _bodies[runner.Id] = Instantiate(RunnerPrefab);
            runners.Left += (runner, destroyed) =>
            {
                Destroy(_bodies[runner.Id]);
                _bodies.Remove(runner.Id);
            };
            new Rooms(_client).Join(kind: "race");
            _client.Connect(Address);
        }

        private void Update()
        {
            _client.Poll();
            foreach (Remote<Runner> runner in _mirror.View(Kinds.Runner))
            {
                _bodies[runner.Id].transform.position = new Vector3(runner.Smooth().X, 0, 0);
            }
        }

        private void FixedUpdate() // set the fixed timestep to the room's tick
        {
            if (_mirror.IsSynced && _mirror.Waiting < 30)
            {
                _mirror.Input(Messages.Step, (sbyte)Input.GetAxisRaw("Horizontal"));
            }
        }

        private void OnDestroy() => _client.Quit();
    }
}

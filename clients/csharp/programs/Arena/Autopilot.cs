using System;
using System.Linq;
using System.Numerics;
using DuskMsg.Netcode;

namespace Arena
{
    /// <summary>Flies round the middle of the field, and shoots at the nearest drone.</summary>
    internal sealed class Autopilot
    {
        private const float Radius = 600;
        private const int TicksPerLine = 15;

        /// <summary>With this many inputs unapplied the server isn't hearing us, and more would only be stale.</summary>
        private const int MaxWaiting = 15;

        private static readonly Vector2 Middle = new(1400, 1000);

        private readonly Client _client;
        private readonly Mirror _mirror;
        private long _tick;
        private long _ticksFlown;

        public Autopilot(Client client)
        {
            _client = client;
            _mirror = new Mirror(client);
        }

        /// <summary>Sends an input, if a new tick has begun.</summary>
        public void Update()
        {
            long tick = (long)_mirror.Now();
            if (tick == _tick || _mirror.Waiting >= MaxWaiting)
            {
                return;
            }
            _tick = tick;
            if (_mirror.View(Kinds.Ship).FirstOrDefault(each => each.IsMine)?.Value is not Ship ship)
            {
                return;
            }
            _mirror.Input(Messages.Input, Steer(new Vector2(ship.X, ship.Y)));
            _mirror.Flush();
            if (_ticksFlown++ % TicksPerLine == 0)
            {
                Print(ship);
            }
        }

        private Input Steer(Vector2 at)
        {
            Vector2 outward = at - Middle;
            Vector2 course = new Vector2(-outward.Y, outward.X) + outward * (1 - outward.Length() / Radius);
            float deadZone = course.Length() / 3;
            var input = new Input
            {
                X = (sbyte)(Math.Abs(course.X) < deadZone ? 0 : Math.Sign(course.X)),
                Y = (sbyte)(Math.Abs(course.Y) < deadZone ? 0 : Math.Sign(course.Y)),
            };

            Vector2[] drones = _mirror.View(Kinds.Drone).Select(drone => new Vector2(drone.Value.X, drone.Value.Y) - at).ToArray();
            Vector2 aim = drones.Length > 0 ? drones.OrderBy(way => way.LengthSquared()).First() : course;
            input.Angle = (MathF.Atan2(aim.Y, aim.X) * 180 / MathF.PI + 360) % 360;
            input.Fire = drones.Length > 0;
            return input;
        }

        private void Print(Ship ship)
        {
            int score = _mirror.View(Kinds.Pilot).Get(ship.Pilot)?.Value.Score ?? 0;
            int drones = _mirror.View(Kinds.Drone).Count;
            double roundTrip = _client.Session?.Rtt.TotalMilliseconds ?? 0;
            Console.WriteLine($"at {ship.X:0}, {ship.Y:0}   hull {ship.Hull}   score {score}   {drones} drones in sight   {roundTrip:0} ms");
        }
    }
}

// As much of each engine as the manual's scripts use, so that those compile and run with neither.

using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public class MonoBehaviour
    {
        internal List<GameObject> Scene { get; } = new();

        protected GameObject Instantiate(GameObject prefab)
        {
            Scene.Add(new GameObject());
            return Scene[^1];
        }

        protected void Destroy(GameObject body) => Scene.Remove(body);
    }

    public sealed class GameObject
    {
        public Transform transform { get; } = new();
    }

    public sealed class Transform
    {
        public Vector3 position { get; set; }
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public static class Input
    {
        public static float GetAxisRaw(string axis) => axis == "Horizontal" ? 1 : 0;
    }

    public static class Debug
    {
        public static void LogException(Exception error) => throw error;
    }
}

namespace Godot
{
    public class Node
    {
        internal List<Node2D> Children { get; } = new();

        private Node? Parent { get; set; }

        public void AddChild(Node2D child)
        {
            child.Parent = this;
            Children.Add(child);
        }

        public void QueueFree() => Parent?.Children.RemoveAll(child => child == this);

        public virtual void _Ready()
        {
        }

        public virtual void _Process(double delta)
        {
        }

        public virtual void _PhysicsProcess(double delta)
        {
        }

        public virtual void _ExitTree()
        {
        }
    }

    public sealed class Node2D : Node
    {
        public Vector2 Position { get; set; }
    }

    public struct Vector2
    {
        public float X, Y;

        public Vector2(float x, float y) => (X, Y) = (x, y);
    }

    public class PackedScene
    {
        public virtual T Instantiate<T>()
            where T : new() => new();
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class ExportAttribute : Attribute
    {
    }

    public static class Input
    {
        public static float GetAxis(string negative, string positive) => negative == positive ? 0 : 1;
    }

    public static class GD
    {
        public static void PushError(string message) => throw new InvalidOperationException(message);
    }
}

using System;
using System.Collections.Generic;
using System.Linq;

namespace DuskMsg.Tests
{
    /// <summary>Assertions. A test fails by throwing.</summary>
    internal static class Check
    {
        public static void True(bool condition, string label = "")
        {
            if (!condition)
            {
                throw new InvalidOperationException($"check failed: {label}");
            }
        }

        public static void Equal<T>(T expected, T actual, string label = "") =>
            True(EqualityComparer<T>.Default.Equals(expected, actual), $"{label}\nwant {expected}\n got {actual}");

        public static void Sequence<T>(IEnumerable<T> expected, IEnumerable<T> actual, string label = "") =>
            True(expected.SequenceEqual(actual), $"{label}\nwant {string.Join(", ", expected)}\n got {string.Join(", ", actual)}");

        public static void Bytes(string hex, ReadOnlySpan<byte> actual, string label = "") => Equal(hex, Hex.Encode(actual), label);

        public static T Throws<T>(Action action, string label = "")
            where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                return error;
            }
            throw new InvalidOperationException($"nothing was thrown: {label}");
        }

        public static DuskException Throws(ErrorCode code, Action action, string label = "")
        {
            DuskException error = Throws<DuskException>(action, label);
            Equal(code, error.Code, $"{label}: {error.Message}");
            return error;
        }

        /// <summary>Returns the bytes that an action allocates, by the runtime's own count.</summary>
        public static long Allocated(Action action)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            action();
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        /// <summary>Requires that an action allocates nothing, once it has run a few times.</summary>
        public static void NoGarbage(Action action, string label = "")
        {
            void Repeat()
            {
                for (int i = 0; i < 20; i++)
                {
                    action();
                }
            }

            Allocated(Repeat);
            Equal(0, Allocated(Repeat), $"bytes allocated: {label}");
        }
    }
}

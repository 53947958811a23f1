namespace DuskMsg.Netcode
{
    using System;
    using System.Collections.Generic;

    /// <summary>Reads the fields of netcode's own lists, where one that is absent is zero or empty.</summary>
    internal static class OptionalFields
    {
        public static bool Has(this Message list, byte name) => list.TryGetField(name, out _);

        public static int IntAt(this Message list, byte name) => list.TryGetField(name, out Message field) ? field.AsInt() : 0;

        public static long LongAt(this Message list, byte name) => list.TryGetField(name, out Message field) ? field.AsLong() : 0;

        public static string StringAt(this Message list, byte name) => list.TryGetField(name, out Message field) ? field.AsString() : "";

        public static List<string> StringsAt(this Message list, byte name) =>
            list.TryGetField(name, out Message field) ? field.AsStrings() : new List<string>();

        public static TimeSpan MillisecondsAt(this Message list, byte name) => TimeSpan.FromMilliseconds(Math.Max(list.IntAt(name), 0));

        public static TimeSpan NanosecondsAt(this Message list, byte name) => new Duration(Math.Max(list.LongAt(name), 0)).ToTimeSpan();
    }
}

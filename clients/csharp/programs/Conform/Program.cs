using System;
using System.IO;

namespace DuskMsg.Conform
{
    /// <summary>Reads lines of hex, and prints each message in the JSON form, or {"error":"…"}.</summary>
    internal static class Program
    {
        private static void Main()
        {
            // These are UTF-8 whatever the locale, unlike the console's own.
            using var input = new StreamReader(Console.OpenStandardInput());
            using var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
            while (input.ReadLine() is string line)
            {
                output.WriteLine(Verdict(line.Trim()));
            }
        }

        private static string Verdict(string hex)
        {
            try
            {
                return Message.Parse(Hex.Decode(hex)).ToJson();
            }
            catch (DuskException error)
            {
                return $"{{\"error\":\"{error.Word}\"}}";
            }
        }
    }
}

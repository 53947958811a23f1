using System;
using System.Linq;
using System.Reflection;

namespace DuskMsg.Tests
{
    /// <summary>Runs each public static method of each class whose name ends in Tests. Start it in clients/csharp.</summary>
    /// <remarks>The argument is the namespace of those classes, by default this one, or else "retype", "crossplay" or "login".</remarks>
    internal static class Program
    {
        private static int Main(string[] args)
        {
            string wanted = args.FirstOrDefault() ?? typeof(Program).Namespace!;
            if (wanted == "retype")
            {
                Retype.Run(Retype.ProtocolIn(typeof(Kitchen.Schema).Assembly, args[1]));
                return 0;
            }
            if (wanted == "crossplay")
            {
                Network.Crossplay.Run(args[1]);
                return 0;
            }
            if (wanted == "login")
            {
                Network.Bed.TryLogIn(args[1]);
                return 0;
            }
            MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
                .Where(type => type.Namespace == wanted && type.Name.EndsWith("Tests", StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .ToArray();
            int failed = tests.Count(test => !Passes(test));
            Console.WriteLine($"{tests.Length} tests, {failed} failed");
            return tests.Length > 0 && failed == 0 ? 0 : 1;
        }

        private static bool Passes(MethodInfo test)
        {
            try
            {
                test.Invoke(null, null);
                return true;
            }
            catch (TargetInvocationException error)
            {
                Console.WriteLine($"FAIL {test.DeclaringType?.Name}.{test.Name}: {error.InnerException}");
                return false;
            }
        }
    }
}

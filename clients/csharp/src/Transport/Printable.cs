namespace DuskMsg.Netcode
{
    using System.Linq;

    internal static class Printable
    {
        /// <summary>Quotes a server's text for an exception, so that it can't fake a line of a log or move a terminal's cursor.</summary>
        public static string Quote(string text) =>
            $"\"{string.Concat(text.Select(c => char.IsControl(c) ? $"\\u{(int)c:x4}" : c.ToString()))}\"";
    }
}

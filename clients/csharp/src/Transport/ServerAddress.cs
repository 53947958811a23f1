namespace DuskMsg.Netcode
{
    using System;
    using System.Linq;

    /// <summary>What a URL says of a server that a socket can reach.</summary>
    internal sealed class ServerAddress
    {
        private const string PinPrefix = "#pin=";
        private const int PinDigits = 64;

        private readonly Uri _url;

        public ServerAddress(Uri url)
        {
            _url = url;
            if (url.Scheme is not ("tcp" or "tls" or "ws" or "wss"))
            {
                throw new ArgumentException($"want an address that starts with tcp://, tls://, ws:// or wss://, not {url.Scheme}:");
            }
            if (url.Host.Length == 0 || url.Port < 0)
            {
                throw new ArgumentException($"want a host and a port, as in {url.Scheme}://localhost:7424");
            }
            if (url.Fragment.Length == 0)
            {
                return;
            }
            Pin = url.Fragment.StartsWith(PinPrefix, StringComparison.Ordinal) ? url.Fragment[PinPrefix.Length..] : "";
            if (Pin.Length != PinDigits || !Pin.All(Uri.IsHexDigit))
            {
                throw new ArgumentException($"want {PinPrefix} and {PinDigits} hex digits at the end of the address");
            }
            if (!IsEncrypted)
            {
                throw new ArgumentException($"{url.Scheme} is not encrypted, so it can't check a pin");
            }
        }

        public string Host => _url.IdnHost;

        public int Port => _url.Port;

        public Uri WithoutPin => new(_url.GetLeftPart(UriPartial.Query));

        public bool IsEncrypted => Encrypts(_url);

        public bool IsWebSocket => _url.Scheme is "ws" or "wss";

        /// <summary>The SHA-256 of the server's certificate, in hex.</summary>
        public string? Pin { get; }

        public static bool Encrypts(Uri url) => url.Scheme is "tls" or "wss" or "quic";

        /// <summary>Leaves out the path and the query, which may hold a token.</summary>
        public override string ToString() => $"{_url.Scheme}://{_url.Authority}";
    }
}

namespace DuskMsg.Netcode
{
    using System;
    using System.IO;
    using System.Net.Security;
    using System.Security.Authentication;
    using System.Security.Cryptography;
    using System.Security.Cryptography.X509Certificates;

    internal static class Tls
    {
        /// <summary>Encrypts a stream, once the server has shown the pinned certificate, or else one that the system trusts.</summary>
        /// <exception cref="AuthenticationException">It has shown another.</exception>
        public static SslStream Authenticate(Stream stream, ServerAddress address)
        {
            string? objection = null;
            var tls = new SslStream(stream, leaveInnerStreamOpen: false, (_, certificate, _, errors) =>
            {
                objection = Judge(certificate, errors, address.Pin);
                return objection is null;
            });
            try
            {
                tls.AuthenticateAsClient(address.Host);
                return tls;
            }
            catch (Exception error)
            {
                tls.Dispose();
                // A handshake that is merely cut off is worth another try.
                throw objection is null
                    ? new IOException($"the TLS handshake failed: {error.GetBaseException().Message}", error)
                    : new AuthenticationException($"the certificate of {address} {objection}", error);
            }
        }

        /// <summary>Returns what is wrong with a certificate, or null.</summary>
        private static string? Judge(X509Certificate? certificate, SslPolicyErrors errors, string? pin)
        {
            if (pin is null)
            {
                return errors == SslPolicyErrors.None ? null : $"is not trusted ({errors}); if it was generated, dial the URL with its #pin=";
            }
            using var sha256 = SHA256.Create();
            byte[] hash = certificate is null ? Array.Empty<byte>() : sha256.ComputeHash(certificate.GetRawCertData());
            string hex = BitConverter.ToString(hash).Replace("-", "", StringComparison.Ordinal);
            return hex.Equals(pin, StringComparison.OrdinalIgnoreCase) ? null : "is not the pinned one";
        }
    }
}

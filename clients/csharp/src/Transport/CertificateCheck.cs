namespace DuskMsg.Netcode
{
    using System;
    using System.Net.Security;
    using System.Security.Authentication;
    using System.Security.Cryptography;
    using System.Security.Cryptography.X509Certificates;

    /// <summary>Holds the server of one handshake to the pinned certificate, or with no pin, to one that the system trusts.</summary>
    internal sealed class CertificateCheck
    {
        private readonly ServerAddress _address;

        public CertificateCheck(ServerAddress address) => _address = address;

        public bool HasAccepted { get; private set; }

        /// <summary>What is wrong with the certificate. A handshake that fails without one is worth another try.</summary>
        public AuthenticationException? Objection { get; private set; }

        /// <summary>Is a <see cref="RemoteCertificateValidationCallback"/>.</summary>
        public bool Accept(object sender, X509Certificate? certificate, X509Chain? chain, SslPolicyErrors errors)
        {
            HasAccepted = _address.Pin is null
                ? errors == SslPolicyErrors.None
                : certificate is not null && PinOf(certificate).Equals(_address.Pin, StringComparison.OrdinalIgnoreCase);
            if (!HasAccepted)
            {
                Objection = new AuthenticationException(_address.Pin is null
                    ? $"the certificate of {_address} is not trusted ({errors}); if it was generated, dial the URL with its #pin="
                    : $"the certificate of {_address} is not the pinned one");
            }
            return HasAccepted;
        }

        private static string PinOf(X509Certificate certificate)
        {
            using var sha256 = SHA256.Create();
            return BitConverter.ToString(sha256.ComputeHash(certificate.GetRawCertData())).Replace("-", "", StringComparison.Ordinal);
        }
    }
}

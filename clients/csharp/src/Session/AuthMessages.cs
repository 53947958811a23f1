namespace DuskMsg.Netcode
{
    using System;
    using static DuskMsg.Netcode.WireNames;

    /// <summary>What a login and a resume have in common.</summary>
    internal static class AuthMessages
    {
        /// <summary>Starts a MSG_AUTH with the fields that every one has. The caller ends the list.</summary>
        public static void BeginRequest(Writer writer, Client client, string player, string pass, string[] features)
        {
            writer.BeginList(MSG_AUTH);
            writer.WriteString(FIELD_AUTH_PLAYER, player);
            writer.WriteString(FIELD_AUTH_PASS, pass);
            if (client.Options.Client.Length > 0)
            {
                writer.WriteString(FIELD_AUTH_CLIENT, client.Options.Client);
            }
            writer.WriteInt(FIELD_AUTH_VERSION, Math.Max(client.Protocol.Version, 1));
            writer.WriteStrings(FIELD_AUTH_FEATURES, features);
        }

        /// <summary>Returns the refusal or the redirect in a server's MSG_AUTH, or null if it is a welcome.</summary>
        public static SessionException? ReadRefusal(Message reply)
        {
            int result = reply.Field(FIELD_AUTH_RESULT).AsInt();
            if (result == AUTH_LOGIN_OK)
            {
                return null;
            }
            string address = reply.StringAt(FIELD_AUTH_ADDRESS);
            if (address.Length == 0)
            {
                return new RefusalException(reply.StringAt(FIELD_AUTH_REASON), reply.MillisecondsAt(FIELD_AUTH_RETRY), result);
            }
            bool hasTicket = reply.TryGetField(FIELD_AUTH_TICKET, out Message ticket);
            return new RedirectException(address, hasTicket ? ticket.AsBytes().ToArray() : Array.Empty<byte>());
        }
    }
}

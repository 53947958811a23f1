namespace DuskMsg.Netcode
{
    /// <summary>The names that a session and its extensions use on the wire, as docs/wire has them.</summary>
    internal static class WireNames
    {
        public const byte MSG_AUTH = 0;
        public const byte MSG_PING = 1;
        public const byte MSG_QUIT = 2;
        public const byte MSG_QUERY = 3;
        public const byte MSG_PROBE = 240;
        public const byte MSG_ECHO = 241;
        public const byte MSG_SESSION_CONTROL = 242;
        public const byte MSG_UPDATE = 250;
        public const byte MSG_REPORT = 251;
        public const byte MSG_ROOM = 253;

        public const byte FIELD_AUTH_RESULT = 0;
        public const byte FIELD_AUTH_REASON = 1;
        public const byte FIELD_AUTH_NEWPLAYER = 2;
        public const byte FIELD_AUTH_PLAYER = 3;
        public const byte FIELD_AUTH_PASS = 4;
        public const byte FIELD_AUTH_CLIENT = 5;
        public const byte FIELD_AUTH_VERSION = 6;
        public const byte FIELD_AUTH_FEATURES = 7;
        public const byte FIELD_AUTH_SECRETS = 8;
        public const byte FIELD_AUTH_RETRY = 9;
        public const byte FIELD_AUTH_SEAT = 10;
        public const byte FIELD_AUTH_INSTANCE = 11;
        public const byte FIELD_AUTH_TICKET = 12;
        public const byte FIELD_AUTH_ADDRESS = 13;
        public const byte FIELD_AUTH_ENDED = 14;
        public const byte FIELD_AUTH_PHRASES = 25;
        public const byte FirstApplicationField = 32;

        public const int AUTH_LOGIN_OK = 0;
        public const int AUTH_LOGIN_FAILED = 1;
        public const int AUTH_LOGIN_INCOMPLETE = 3;

        public const byte FIELD_SEAT_TOKEN = 0;
        public const byte FIELD_SEAT_RECEIVED = 1;
        public const byte FIELD_SEAT_CONNECTION = 2;
        public const byte FIELD_SEAT_ATTEMPT = 3;
        public const byte FIELD_SEAT_KEEP = 4;

        public const byte FIELD_CONTROL_ASK = 0;
        public const byte FIELD_CONTROL_RECEIVED = 1;

        public const byte FIELD_QUERY_PROMPT = 0;
        public const byte FIELD_QUERY_OPTIONS = 1;
        public const byte FIELD_QUERY_HIDDEN = 2;
        public const byte FIELD_QUERY_TIMEOUT = 3;
        public const byte FIELD_REPLY_ANSWERS = 254;
        public const byte FIELD_REPLY_SECRETS = 255;

        public const byte FIELD_ROOM_VISIT = 0;
        public const byte FIELD_ROOM_CARRIED = 1;
        public const byte FIELD_ROOM_ENTERED = 2;
        public const byte FIELD_ROOM_ARRIVED = 2;
        public const byte FIELD_ROOM_JOIN = 3;
        public const byte FIELD_ROOM_LEAVE = 4;
        public const byte FIELD_ROOM_REFUSED = 4;

        public const byte FIELD_JOIN_WISH = 0;
        public const byte FIELD_JOIN_NAME = 1;
        public const byte FIELD_JOIN_KIND = 2;
        public const byte FIELD_JOIN_PASSWORD = 3;
        public const byte FIELD_JOIN_AGAIN = 4;

        public const byte FIELD_ENTERED_NAME = 0;
        public const byte FIELD_ENTERED_KIND = 1;
        public const byte FIELD_ENTERED_TICK = 2;
        public const byte FIELD_ENTERED_WISH = 3;
        public const byte FIELD_ENTERED_REASON = 4;
        public const byte FIELD_ENTERED_RETRY = 5;
        public const byte FIELD_ENTERED_RETURNING = 6;

        public const byte FIELD_REFUSED_WISH = 0;
        public const byte FIELD_REFUSED_REASON = 1;
        public const byte FIELD_REFUSED_RETRY = 2;
    }
}

// The names that a session and its extensions use on the wire, as docs/wire/session.md has them.

export const MSG_AUTH = 0;
export const MSG_PING = 1;
export const MSG_QUIT = 2;
export const MSG_QUERY = 3;
export const MSG_PROBE = 240;
export const MSG_ECHO = 241;
export const MSG_SESSION_CONTROL = 242;
export const MSG_UPDATE = 250;
export const MSG_REPORT = 251;
export const MSG_ROOM = 253;

export const FIELD_AUTH_RESULT = 0;
export const FIELD_AUTH_REASON = 1;
export const FIELD_AUTH_NEWPLAYER = 2;
export const FIELD_AUTH_PLAYER = 3;
export const FIELD_AUTH_PASS = 4;
export const FIELD_AUTH_CLIENT = 5;
export const FIELD_AUTH_VERSION = 6;
export const FIELD_AUTH_FEATURES = 7;
export const FIELD_AUTH_SECRETS = 8;
export const FIELD_AUTH_RETRY = 9;
export const FIELD_AUTH_SEAT = 10;
export const FIELD_AUTH_INSTANCE = 11;
export const FIELD_AUTH_TICKET = 12;
export const FIELD_AUTH_ADDRESS = 13;
export const FIELD_AUTH_ENDED = 14;
export const FIELD_AUTH_PHRASES = 25;

export const AUTH_LOGIN_OK = 0;
export const AUTH_LOGIN_FAILED = 1;
export const AUTH_LOGIN_INCOMPLETE = 3;

export const FIELD_SEAT_TOKEN = 0;
export const FIELD_SEAT_RECEIVED = 1;
export const FIELD_SEAT_CONNECTION = 2;
export const FIELD_SEAT_ATTEMPT = 3;
export const FIELD_SEAT_KEEP = 4;

export const FIELD_CONTROL_ASK = 0;
export const FIELD_CONTROL_RECEIVED = 1;

export const FIELD_QUERY_PROMPT = 0;
export const FIELD_QUERY_OPTIONS = 1;
export const FIELD_QUERY_HIDDEN = 2;
export const FIELD_QUERY_TIMEOUT = 3;
export const FIELD_REPLY_ANSWERS = 254;
export const FIELD_REPLY_SECRETS = 255;

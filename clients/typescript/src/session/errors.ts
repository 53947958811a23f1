import { AUTH_LOGIN_FAILED } from "./names.js";

/** Why a login failed or a session ended. */
export type SessionErrorCode =
  | "closed" // this end quit
  | "quit" // the server quit, and gave no reason
  | "refused" // the error is a Refusal
  | "redirected" // the server sent the player to another, which only redial follows
  | "lost" // the connection couldn't be made, or broke
  | "timeout" // the server fell silent
  | "seat-lost" // there is no resuming, though a new login may succeed
  | "credentials" // the option of that name threw, and the error has that as its cause
  | "version" // the server is too old
  | "answer" // a login's question was declined, or its answer isn't among the options
  | "bad-redirect" // one too many in a row, or to an address that this client must not or can't dial
  | "limit"; // the server sent more than a client holds

export class SessionError extends Error {
  override readonly name: string = "SessionError";
  readonly code: SessionErrorCode;

  constructor(code: SessionErrorCode, detail: string, options?: ErrorOptions) {
    super(`session: ${detail}`, options);
    this.code = code;
  }
}

/** A server's no: to a login, to a wish for a room, or to the rest of a session. */
export class Refusal extends SessionError {
  override readonly name: string = "Refusal";
  /** For the player to read. */
  readonly reason: string;
  /** Above 0, the same may succeed after this many milliseconds. */
  readonly retryAfter: number;
  /** 1 for a failure, 2 if the name exists, and 3 if there were questions and nobody to answer them. */
  readonly result: number;

  constructor(reason: string, retryAfter = 0, result: number = AUTH_LOGIN_FAILED) {
    super("refused", `the server says ${JSON.stringify(reason)}`);
    this.reason = reason;
    this.retryAfter = retryAfter;
    this.result = result;
  }
}

/** Ends a session whose server has sent it to another. */
export class Redirect extends SessionError {
  override readonly name: string = "Redirect";
  readonly address: string;
  readonly #ticket: Uint8Array;

  constructor(address: string, ticket: Uint8Array) {
    super("redirected", `redirected to ${JSON.stringify(address)}`);
    this.address = address;
    this.#ticket = ticket;
  }

  /** A secret, and so no property that a log would show. */
  ticket(): Uint8Array {
    return this.#ticket;
  }
}

/** Reports whether an error is a SessionError with one of these codes. */
export function hasCode(error: unknown, ...codes: SessionErrorCode[]): error is SessionError {
  return error instanceof SessionError && codes.includes(error.code);
}

/** Returns what was thrown as an Error, which a game's callback needn't have made it. */
export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

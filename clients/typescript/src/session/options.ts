import type { Message } from "../message.js";
import type { MessageType, Protocol } from "../protocol.js";
import type { Limits } from "../scan.js";
import type { Phrases } from "./phrases.js";
import type { Answerer } from "./question.js";
import { type Clock, systemClock } from "./time.js";

export interface Credentials {
  readonly player: string;
  /** A password or a token. */
  readonly pass?: string | undefined;
}

/** Times are in milliseconds. */
export interface ClientOptions extends Partial<Credentials> {
  /** The two exports of these names in a generated module. They give the version, and tell which messages are batches. */
  readonly protocol: Pick<Protocol, "version">;
  readonly messages: readonly MessageType<unknown>[];

  /**
   * Gives the player and pass for each attempt at a first address: a token that expires, say. What it throws fails only
   * that attempt, but a Refusal counts as the server's would.
   */
  readonly credentials?: () => Promise<Credentials>;
  /** Names the program. */
  readonly client?: string;
  /** The application's own fields of a login, with names from 32 up. */
  readonly fields?: readonly Message[];
  /** The application's own words for what the client can do. */
  readonly features?: readonly string[];
  /** Refuses older servers. */
  readonly minVersion?: number;

  /** Answers a login's questions. Without it, a login that has any is refused. */
  readonly answer?: Answerer;
  /** Answers questions during play. Without it they are declined. */
  readonly query?: Answerer;
  /** Takes text by template, if the server has that. */
  readonly phrases?: Phrases;

  /** How long to try for the seat after a lost connection, if the server keeps it so long: 30 s. 0 is not at all. */
  readonly keep?: number;
  /** How many bytes of reliable messages are kept for a resume: 1 MiB. */
  readonly buffer?: number;
  /** How many redirects are followed in a row: 4. */
  readonly redirects?: number;
  /** Bounds the wait for each reply to a login: 2 minutes. */
  readonly loginTimeout?: number;
  /** After how much silence the server is probed, and how long it then has to answer: 15 s each. */
  readonly pingAfter?: number;
  readonly pingTimeout?: number;
  /** Bound the waits between attempts: 250 ms and 30 s. Those of a resume also stay within 2 s. */
  readonly minBackoff?: number;
  readonly maxBackoff?: number;
  /** On each message from the server. */
  readonly limits?: Limits;

  /** Hears of a message that was dropped as invalid, and of what a handler throws. The default is console.error. */
  readonly onError?: (error: unknown) => void;
  /** Sees every message, both ways, with its secrets. */
  readonly trace?: (message: Message, sent: boolean) => void;
  /** In place of the system's. */
  readonly clock?: Clock;
  /** In place of the global one. Only its on… properties are used, and not addEventListener. */
  readonly WebSocket?: new (
    url: string,
    protocol: string,
  ) => WebSocket;
}

const defaults = {
  keep: 30_000,
  buffer: 1_048_576,
  redirects: 4,
  loginTimeout: 120_000,
  pingAfter: 15_000,
  pingTimeout: 15_000,
  minBackoff: 250,
  maxBackoff: 30_000,
  minVersion: 0,
  clock: systemClock,
  onError: (error: unknown): void => console.error(error),
};

/** A client's options, with their defaults filled in. */
export type Settings = ClientOptions & typeof defaults;

export function withDefaults(options: ClientOptions): Settings {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(given) } as Settings;
}

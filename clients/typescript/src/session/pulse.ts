import { int } from "../construct.js";
import type { Message } from "../message.js";
import type { Connection } from "./connection.js";
import { SessionError } from "./errors.js";
import { MSG_ECHO, MSG_PROBE } from "./names.js";
import type { Settings } from "./options.js";

const PROBE_INTERVAL = 2000;

/**
 * Times the round trip of one connection, and finds a server that has vanished.
 *
 * A background tab's timers may fire a minute late, so silence alone never ends a connection. Only a probe that was
 * really sent does, when nothing at all has come since.
 */
export class Pulse {
  /** Smoothed, in milliseconds. It is 0 until the first echo. */
  rtt = 0;

  readonly #connection: Connection;
  readonly #settings: Settings;
  #probes = 0;
  #probedAt = 0;
  #heardAt: number;
  /** Nothing has come since the last probe. */
  #unanswered = false;
  /** Something other than a probe or an echo has. */
  #busy = false;
  /** The last beat found the answer overdue. It may have been waiting behind that timer, in a tab that was frozen. */
  #overdue = false;

  constructor(connection: Connection, settings: Settings) {
    this.#connection = connection;
    this.#settings = settings;
    this.#heardAt = settings.clock.now();
    this.#probe();
  }

  /** Takes note of any message. */
  hear(message: Message): void {
    this.#heardAt = this.#settings.clock.now();
    this.#unanswered = false;
    this.#overdue = false;
    this.#busy ||= message.name !== MSG_PROBE && message.name !== MSG_ECHO;
    if (message.name === MSG_ECHO && message.asInt() === this.#probes) {
      const sample = this.#heardAt - this.#probedAt;
      this.rtt = this.rtt === 0 ? sample : this.rtt + (sample - this.rtt) / 8;
    }
  }

  /** Is for a timer to call. */
  beat(): void {
    const now = this.#settings.clock.now();
    const { pingAfter, pingTimeout } = this.#settings;
    if (this.#overdue) {
      this.#connection.close(new SessionError("timeout", `the server didn't answer within ${pingTimeout} ms`));
    } else if (this.#unanswered) {
      this.#overdue = now - this.#probedAt >= pingTimeout && now - this.#heardAt >= pingAfter + pingTimeout;
    } else if (now - this.#heardAt >= pingAfter || (this.#busy && now - this.#probedAt >= PROBE_INTERVAL)) {
      this.#probe();
    }
  }

  #probe(): void {
    this.#probes++;
    this.#probedAt = this.#settings.clock.now();
    this.#unanswered = true;
    this.#busy = false;
    this.#connection.send(int(MSG_PROBE, this.#probes));
  }
}

import type { Client } from "../session/client.js";
import { MSG_UPDATE } from "../session/names.js";
import { Timer } from "../session/time.js";
import type { Mirror } from "./mirror.js";

/** Keeps a client within a server's default rate, however fast the authority ticks. */
const MIN_INTERVAL = 17;

/**
 * Gives a mirror a client's updates, and sends its reports about once a tick. Rooms makes one by itself.
 *
 * An update prompts the report, and a timer only makes up for one that didn't. So the authority goes on hearing from a
 * tab in the background, whose timers are throttled.
 */
export class Reporter {
  readonly #client: Client;
  readonly #mirror: Mirror;
  readonly #timer: Timer;
  #reportedAt = Number.NEGATIVE_INFINITY;

  constructor(client: Client, mirror: Mirror) {
    this.#client = client;
    this.#mirror = mirror;
    this.#timer = new Timer(client.clock);
    client.onName(MSG_UPDATE, (update) => {
      mirror.receive(update);
      this.#flushIfTime();
    });
    client.onJoin(() => {
      // A server that has restarted numbers its streams from 1 again, and the mirror would take them for old ones.
      if (mirror.interval > 0) {
        mirror.reset();
      }
    });
    client.onBack(() => this.#flushIfTime());
    client.onLeave(() => this.#timer.stop());
  }

  /** Sends the report now, so that an input needn't wait for the next. */
  flush(): void {
    const { session } = this.#client;
    if (session === undefined || session.away || this.#mirror.interval === 0) {
      return;
    }
    const report = this.#mirror.flush();
    if (report !== undefined) {
      session.send(report, true);
      this.#reportedAt = this.#client.clock.now();
    }
    this.#timer.set(this.#interval(), () => this.flush());
  }

  #flushIfTime(): void {
    if (this.#client.clock.now() - this.#reportedAt >= this.#interval()) {
      this.flush();
    }
  }

  #interval(): number {
    return Math.max(this.#mirror.interval, MIN_INTERVAL);
  }
}

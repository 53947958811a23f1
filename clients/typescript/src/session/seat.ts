// A seat lets a session outlive its connection. Messages carry no numbers. Each end counts what a connection has
// brought it, and from that count, a receipt, the other end knows which of the messages that it keeps came through.

import { int, list, long, notify, string } from "../construct.js";
import { Message } from "../message.js";
import { Backoff } from "./backoff.js";
import { Connection } from "./connection.js";
import { asError, hasCode, Refusal, SessionError } from "./errors.js";
import { type Introduction, loginRequest, readRefusal } from "./login.js";
import * as names from "./names.js";
import type { Settings } from "./options.js";
import { sleep } from "./time.js";

const RESUME_TIMEOUT = 5000;
/** Short, since a player is waiting and the seat won't. */
const MAX_RESUME_BACKOFF = 2000;
/** A connection that has lasted this long is dialled again with no wait. */
const SETTLE_TIME = 1000;
/** A WebSocket has no other. */
const LANE = 0;
/** The number of a message that no connection has taken yet. */
const UNSENT = Number.POSITIVE_INFINITY;

export function receipt(name: number, connection: Connection): Message {
  return list(name, [long(LANE, BigInt(connection.received))]);
}

function countIn(receipt: Message): number {
  return receipt.field(LANE)?.asInt() ?? 0;
}

export class Seat {
  readonly #url: URL;
  readonly #settings: Settings;
  readonly #who: Introduction;
  readonly #token: string;
  readonly #keep: number;

  /** The attempts to resume so far, and the one that made the last connection. */
  #attempts = 0;
  #lastGoodAttempt = 0;
  #connectedAt: number;

  /** The reliable messages that no receipt has covered, by their order of sending. */
  readonly #kept = new Set<{ message: Message; number: number }>();
  #keptBytes = 0;
  /** The number of the last message that was forgotten for want of room. */
  #forgotten = 0;
  #bytesSinceAsk = 0;
  #openAsks = 0;

  /** Returns the seat that a welcome gives, if it gives one. */
  static granted(welcome: Message, url: URL, settings: Settings, who: Introduction): Seat | undefined {
    const grant = welcome.field(names.FIELD_AUTH_SEAT);
    const token = grant?.field(names.FIELD_SEAT_TOKEN)?.asString();
    const keep = Math.min(settings.keep, grant?.field(names.FIELD_SEAT_KEEP)?.asInt() ?? 0);
    return token && keep > 0 ? new Seat(url, settings, who, token, keep) : undefined;
  }

  private constructor(url: URL, settings: Settings, who: Introduction, token: string, keep: number) {
    this.#url = url;
    this.#settings = settings;
    this.#who = { player: who.player, features: who.features };
    this.#token = token;
    this.#keep = keep;
    this.#connectedAt = settings.clock.now();
  }

  /** Sends a reliable message, if there is a connection, and keeps it. */
  send(message: Message, connection: Connection | undefined): void {
    const wire = message.wire.slice(); // a copy, since the message may lie in a much larger buffer
    const number = connection?.send(message) ?? UNSENT;
    this.#kept.add({ message: new Message(wire), number });
    this.#keptBytes += wire.length;
    this.#bytesSinceAsk += wire.length;
    for (const oldest of this.#kept) {
      if (this.#keptBytes <= this.#settings.buffer) {
        break;
      }
      this.#kept.delete(oldest);
      this.#keptBytes -= oldest.message.wire.length;
      this.#forgotten = oldest.number;
    }
    if (connection !== undefined && this.#bytesSinceAsk >= this.#settings.buffer / 4) {
      this.askForReceipt(connection);
    }
  }

  askForReceipt(connection: Connection): void {
    if (this.#kept.size > 0) {
      connection.send(list(names.MSG_SESSION_CONTROL, [notify(names.FIELD_CONTROL_ASK)]));
      this.#bytesSinceAsk = 0;
      this.#openAsks++;
    }
  }

  /** Takes a MSG_SESSION_CONTROL. */
  receive(control: Message, connection: Connection): void {
    const received = control.field(names.FIELD_CONTROL_RECEIVED);
    if (received !== undefined && this.#openAsks > 0) {
      this.#openAsks--;
      this.#release(countIn(received));
    }
    if (control.field(names.FIELD_CONTROL_ASK) !== undefined) {
      connection.send(list(names.MSG_SESSION_CONTROL, [receipt(names.FIELD_CONTROL_RECEIVED, connection)]));
    }
  }

  #release(count: number): void {
    for (const kept of this.#kept) {
      if (kept.number > count) {
        break;
      }
      this.#kept.delete(kept);
      this.#keptBytes -= kept.message.wire.length;
    }
  }

  /**
   * Dials until the server takes the session back, and gives attach the new connection, on which what the server
   * lacked has been sent again. It throws why the session is over.
   */
  async resume(lost: Connection, signal: AbortSignal, attach: (connection: Connection) => void): Promise<void> {
    const { clock, minBackoff, maxBackoff } = this.#settings;
    const lostAt = clock.now();
    const waits = new Backoff(minBackoff, Math.min(maxBackoff, MAX_RESUME_BACKOFF));
    if (lostAt - this.#connectedAt < SETTLE_TIME) {
      await sleep(clock, waits.next(), signal);
    }
    // The time is checked after an attempt. A background tab may wake late, and the seat is the server's to deny.
    for (;;) {
      signal.throwIfAborted();
      const connection = new Connection(this.#url, this.#settings);
      const hangUp = (): void => connection.quit(signal.reason);
      signal.addEventListener("abort", hangUp);
      try {
        const reply = await connection.exchange(this.#request(lost), RESUME_TIMEOUT);
        signal.throwIfAborted();
        this.#accept(reply, connection);
        attach(connection);
        return;
      } catch (error) {
        connection.close(asError(error));
        if (!hasCode(error, "lost", "timeout")) {
          throw error;
        }
        if (clock.now() - lostAt >= this.#keep) {
          throw new SessionError("seat-lost", `no way back within ${this.#keep} ms`, { cause: error });
        }
      } finally {
        signal.removeEventListener("abort", hangUp);
      }
      await sleep(clock, waits.next(), signal);
    }
  }

  #request(lost: Connection): Message {
    this.#attempts++;
    const seat = list(names.FIELD_AUTH_SEAT, [
      string(names.FIELD_SEAT_TOKEN, this.#token),
      receipt(names.FIELD_SEAT_RECEIVED, lost),
      int(names.FIELD_SEAT_CONNECTION, this.#lastGoodAttempt),
      int(names.FIELD_SEAT_ATTEMPT, this.#attempts),
    ]);
    return loginRequest(this.#settings, this.#who, [], [seat]);
  }

  /** Goes on with a new connection, if the reply lets it. An error of the code "lost" is worth another attempt. */
  #accept(reply: Message, connection: Connection): void {
    const refusal = readRefusal(reply);
    if (refusal !== undefined) {
      if (reply.field(names.FIELD_AUTH_ENDED) !== undefined) {
        throw refusal;
      }
      const notNow = refusal instanceof Refusal && refusal.retryAfter > 0;
      throw new SessionError(notNow ? "lost" : "seat-lost", "the server refused the resume", { cause: refusal });
    }
    const received = reply.field(names.FIELD_AUTH_SEAT)?.field(names.FIELD_SEAT_RECEIVED);
    if (received === undefined || countIn(received) < this.#forgotten) {
      connection.send(notify(names.MSG_QUIT));
      const cause = received ? "more was sent than the buffer holds" : "the server took the resume for a new login";
      throw new SessionError("seat-lost", cause);
    }
    this.#release(countIn(received));
    for (const kept of this.#kept) {
      kept.number = connection.send(kept.message);
    }
    this.#forgotten = 0;
    this.#openAsks = 0;
    this.#lastGoodAttempt = this.#attempts;
    this.#connectedAt = this.#settings.clock.now();
  }
}

import { list, notify, withId, withName } from "../construct.js";
import { DuskError } from "../error.js";
import type { Message } from "../message.js";
import type { CallType } from "../protocol.js";
import { type CallOptions, Calls } from "./calls.js";
import type { Connection } from "./connection.js";
import { asError, hasCode, SessionError } from "./errors.js";
import type { Handlers } from "./handlers.js";
import { type Introduction, readRefusal, readVersion } from "./login.js";
import * as names from "./names.js";
import type { Settings } from "./options.js";
import type { Phrasebook } from "./phrases.js";
import { Pulse } from "./pulse.js";
import { AnswerSheet, readQuestions } from "./question.js";
import { Seat } from "./seat.js";
import { Timer } from "./time.js";

const BEAT_INTERVAL = 1000;

/** What a login has led to. */
export interface Admission {
  readonly url: URL;
  readonly who: Introduction;
  readonly welcome: Message;
}

/** One login's stay on a server, through any number of resumes. A Client makes it. */
export class Session {
  /** The player's, as the server gave it. */
  readonly id: bigint;
  /** The server's. */
  readonly version: number;
  /** The application's own fields of the welcome, with names from 32 up. */
  readonly fields: readonly Message[];
  /** Resolves to why the session ended. */
  readonly ended: Promise<Error>;
  /** @internal This end has sent more than a session does by itself. */
  hasSpoken = false;

  readonly #settings: Settings;
  readonly #handlers: Handlers;
  readonly #features: readonly string[];
  readonly #seat: Seat | undefined;
  readonly #phrases: Phrasebook | undefined;
  readonly #calls: Calls;
  readonly #beatTimer: Timer;
  readonly #end = new AbortController();
  /** Undefined while the session is away, and after its end. */
  #connection: Connection | undefined;
  #pulse: Pulse | undefined;
  /** Why the server is about to quit. */
  #farewell: Error | undefined;

  constructor({ url, who, welcome }: Admission, settings: Settings, handlers: Handlers) {
    const agreed = welcome.field(names.FIELD_AUTH_FEATURES)?.asStrings() ?? [];
    this.id = welcome.field(names.FIELD_AUTH_RESULT)?.id ?? -1n;
    this.version = readVersion(welcome);
    this.fields = welcome.fields().filter((field) => field.name >= 32);
    this.ended = new Promise((resolve) => this.signal.addEventListener("abort", () => resolve(this.signal.reason)));
    this.#settings = settings;
    this.#handlers = handlers;
    this.#calls = new Calls(settings);
    this.#beatTimer = new Timer(settings.clock);
    this.#features = who.features.filter((feature) => agreed.includes(feature));
    this.#seat = this.has("resume") ? Seat.granted(welcome, url, settings, who) : undefined;
    this.#phrases = this.has("phrases") ? settings.phrases?.learn(welcome) : undefined;
  }

  /** @internal Aborts when the session has ended, with the cause as its reason. */
  get signal(): AbortSignal {
    return this.#end.signal;
  }

  /** The connection is lost, and the session is trying to get back to its seat. */
  get away(): boolean {
    return this.#connection === undefined && !this.signal.aborted;
  }

  /** The round trip in milliseconds, or 0 until it has been measured. */
  get rtt(): number {
    return this.#pulse?.rtt ?? 0;
  }

  /** Reports whether both ends offered a feature. */
  has(feature: string): boolean {
    return this.#features.includes(feature);
  }

  /**
   * Sends a message with no schema, and returns false if it was dropped. A reliable one is dropped only once the session
   * has ended. An unreliable one is also dropped while the session is away, or the socket is backed up.
   */
  send(message: Message, unreliable = false): boolean {
    const connection = this.#connection;
    if (this.signal.aborted || (unreliable && (connection?.congested ?? true))) {
      return false;
    }
    this.hasSpoken = true;
    if (this.#seat !== undefined && !unreliable) {
      this.#seat.send(message, connection);
    } else {
      connection?.send(message);
    }
    return true;
  }

  /** @internal */
  call<Request, Result, Failure>(
    call: CallType<Request, Result, Failure>,
    request: Request,
    options: CallOptions = {},
  ): Promise<Result> {
    return this.#calls.make(call, request, options, (message) => this.send(message));
  }

  /** @internal Tells the server, which frees the seat, and ends the session. */
  quit(cause: Error): void {
    this.#connection?.send(notify(names.MSG_QUIT));
    this.#finish(cause);
  }

  /** @internal Tells the game of the join, and starts to read. */
  start(connection: Connection): void {
    this.#beat();
    this.#attach(connection, () => this.#handlers.join.emit(this.#settings.onError, this));
  }

  /** @internal Handles a message that came in an envelope as if it had come bare. */
  deliver(sent: Message): void {
    try {
      const message = this.#phrases?.expand(sent, (m) => this.#handlers.check(m)) ?? sent;
      if (message.name === names.MSG_QUERY) {
        this.#answer(message).catch(this.#settings.onError);
      } else if (!this.#calls.take(message)) {
        this.#handlers.dispatch(message, this);
      }
    } catch (error) {
      this.#settings.onError(error);
    }
  }

  #attach(connection: Connection, announce: () => void): void {
    this.#connection = connection;
    this.#pulse = this.has("echo") ? new Pulse(connection, this.#settings) : undefined;
    announce();
    connection.listen({
      receive: (message) => this.#receive(message, connection),
      lose: (error) => this.#lose(error, connection),
    });
  }

  #beat(): void {
    const { pingAfter, pingTimeout } = this.#settings;
    this.#beatTimer.set(Math.min(BEAT_INTERVAL, pingAfter / 4, pingTimeout / 4), () => this.#beat());
    if (this.#connection !== undefined) {
      this.#seat?.askForReceipt(this.#connection);
      this.#pulse?.beat();
    }
  }

  #receive(message: Message, connection: Connection): void {
    if (this.signal.aborted) {
      return;
    }
    try {
      this.#pulse?.hear(message);
      switch (message.name) {
        case names.MSG_AUTH:
          this.#farewell = readRefusal(message);
          break;
        case names.MSG_QUIT:
          this.#finish(this.#farewell ?? new SessionError("quit", "the server quit"));
          break;
        case names.MSG_PING:
          connection.send(notify(names.MSG_PING));
          break;
        case names.MSG_PROBE:
          connection.send(withName(message, names.MSG_ECHO));
          break;
        case names.MSG_ECHO:
          break;
        case names.MSG_SESSION_CONTROL:
          this.#seat?.receive(message, connection);
          break;
        default:
          this.deliver(message);
      }
    } catch (error) {
      this.#settings.onError(error);
    }
  }

  /** Replies to a query, with nothing if the game declines or throws. */
  async #answer(query: Message): Promise<void> {
    const { id } = query;
    if (id === undefined) {
      throw new DuskError("missing", "a query has no id", [query.name]);
    }
    const sheet = new AnswerSheet();
    try {
      const questions = readQuestions(query);
      const answers = await this.#settings.query?.(questions, this.signal);
      if (answers !== undefined) {
        sheet.add(questions, answers);
      }
    } finally {
      const fields = sheet.fields(names.FIELD_REPLY_ANSWERS, names.FIELD_REPLY_SECRETS);
      this.send(withId(list(names.MSG_QUERY, fields), id));
    }
  }

  #lose(cause: Error, lost: Connection): void {
    const { onError } = this.#settings;
    this.#connection = undefined;
    if (this.signal.aborted) {
      return;
    }
    if (this.#seat === undefined || this.#farewell !== undefined || !hasCode(cause, "lost", "timeout")) {
      this.#finish(this.#farewell ?? cause);
      return;
    }
    this.#handlers.away.emit(onError, cause, this);
    const attach = (connection: Connection): void =>
      this.#attach(connection, () => this.#handlers.back.emit(onError, this));
    this.#seat.resume(lost, this.signal, attach).catch((error: unknown) => this.#finish(asError(error)));
  }

  #finish(cause: Error): void {
    if (this.signal.aborted) {
      return;
    }
    this.#end.abort(cause);
    this.#beatTimer.stop();
    this.#connection?.close(cause);
    this.#connection = undefined;
    this.#calls.failAll(cause);
    this.#handlers.leave.emit(this.#settings.onError, cause, this);
  }
}

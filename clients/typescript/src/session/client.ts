import { Message } from "../message.js";
import type { CallType, MessageType } from "../protocol.js";
import { toHex } from "../text.js";
import { Backoff } from "./backoff.js";
import type { CallOptions } from "./calls.js";
import { Connection, socketURL } from "./connection.js";
import { asError, hasCode, Redirect, Refusal, SessionError } from "./errors.js";
import { Handlers } from "./handlers.js";
import { Listeners } from "./listeners.js";
import { type Introduction, logIn } from "./login.js";
import { type ClientOptions, type Credentials, type Settings, withDefaults } from "./options.js";
import { Session } from "./session.js";
import { type Clock, sleep } from "./time.js";

/** How long a session must last for a redirect to start a new count of hops. */
const SETTLE_TIME = 1000;

/** How a client comes to a server. */
interface Route {
  readonly url: URL;
  /** The redirects in a row so far, and the last one's ticket. */
  readonly hops: number;
  readonly ticket?: Uint8Array;
}

/**
 * A player's way into a server, and the handlers of what comes from there. Add those before dial or redial, since
 * messages may come right behind the welcome. Each method that adds one returns a function that removes it.
 */
export class Client {
  readonly #settings: Settings;
  readonly #handlers: Handlers;
  readonly #retry = new Listeners<[Error, number]>();
  readonly #quit = new Listeners<[]>();
  readonly #features: Set<string>;
  readonly #instance: string | undefined;
  #player = "";
  #session: Session | undefined;
  /** Is there from a dial or redial until that has ended, with its session. */
  #run: AbortController | undefined;

  constructor(options: ClientOptions) {
    const settings = withDefaults(options);
    this.#settings = settings;
    this.#handlers = new Handlers(settings);
    this.#features = new Set(settings.features);
    if (this.#features.has("deflate")) {
      throw new TypeError("session: this client can't offer compression");
    }
    if (settings.phrases !== undefined) {
      this.offer("phrases");
    }
    if (settings.keep > 0) {
      this.#instance = toHex(crypto.getRandomValues(new Uint8Array(16)));
    }
  }

  /** Undefined between two sessions. */
  get session(): Session | undefined {
    return this.#session?.signal.aborted ? undefined : this.#session;
  }

  /** @internal */
  get clock(): Clock {
    return this.#settings.clock;
  }

  /** @internal Adds a feature to the logins from now on. */
  offer(feature: string): void {
    this.#features.add(feature);
  }

  /** @internal Tells options.onError of a fault that ends nothing. */
  report(error: unknown): void {
    this.#settings.onError(error);
  }

  /** Handles a message, once it has passed the schema. A batch with no handler of its own goes to those of its members. */
  on<T>(type: MessageType<T, "server" | "either">, handler: (value: T, session: Session) => void): () => void {
    return this.onName(type.name, (message, session) => handler(this.#handlers.decode(type, message), session));
  }

  /** Handles the messages of a name, with no schema. */
  onName(name: number, handler: (message: Message, session: Session) => void): () => void {
    return this.#handlers.add(name, handler);
  }

  /** A login has succeeded. */
  onJoin(listener: (session: Session) => void): () => void {
    return this.#handlers.join.add(listener);
  }

  /** A session has ended. */
  onLeave(listener: (cause: Error, session: Session) => void): () => void {
    return this.#handlers.leave.add(listener);
  }

  /** The connection is lost, and the session is trying to resume. Next comes onBack or onLeave. */
  onAway(listener: (cause: Error, session: Session) => void): () => void {
    return this.#handlers.away.add(listener);
  }

  onBack(listener: (session: Session) => void): () => void {
    return this.#handlers.back.add(listener);
  }

  /** Redial has no session, and will try again after so many milliseconds. */
  onRetry(listener: (cause: Error, wait: number) => void): () => void {
    return this.#retry.add(listener);
  }

  /** @internal Hears of a call of quit, even between two sessions. */
  onQuit(listener: () => void): () => void {
    return this.#quit.add(listener);
  }

  /** Throws if the value breaks the schema. Returns false if there is no session, or Session.send drops the message. */
  send<T>(type: MessageType<T, "client" | "either">, value: T): boolean {
    const message = new Message(type.encode(value));
    return this.session?.send(message, type.unreliable) ?? false;
  }

  /** Resolves to a call's result. It rejects with a CallError, with why the session ended, or if there is none. */
  async call<Request, Result, Failure>(
    call: CallType<Request, Result, Failure>,
    request: Request,
    options?: CallOptions,
  ): Promise<Result> {
    if (this.session === undefined) {
      throw new SessionError("lost", `there is no session for the call ${call.label}`);
    }
    return this.session.call(call, request, options);
  }

  /** Ends the session, and any dial or redial. */
  quit(): void {
    const run = this.#run;
    const cause = new SessionError("closed", "this end quit");
    this.#run = undefined;
    this.#quit.emit(this.#settings.onError);
    run?.abort(cause);
    this.session?.quit(cause);
  }

  /** Logs in, following redirects, for one session. That resumes by itself, but a redirect in play ends it. */
  async dial(address: string | URL): Promise<Session> {
    const url = socketURL(address);
    const run = this.#begin();
    try {
      const { session } = await this.#reach({ url, hops: 0 }, run.signal);
      return session;
    } finally {
      this.#finish(run);
    }
  }

  /**
   * Keeps the client logged in, at the first of these addresses that leads to a session. It resolves after quit, and
   * rejects when another login would be unwelcome or useless, as after a refusal with no retryAfter.
   */
  async redial(address: string | URL, ...fallbacks: (string | URL)[]): Promise<void> {
    const urls = [address, ...fallbacks].map(socketURL);
    const { minBackoff, maxBackoff, onError, clock } = this.#settings;
    const run = this.#begin();
    let waits = new Backoff(minBackoff, maxBackoff);
    let next = 0;
    try {
      while (!run.signal.aborted) {
        const { cause, lasted } = await this.#stay(urls[next] as URL, run.signal);
        if (run.signal.aborted) {
          return;
        }
        const retryAfter = cause instanceof Refusal ? cause.retryAfter : 0;
        if (retryAfter === 0 && !hasCode(cause, "lost", "timeout", "seat-lost", "credentials")) {
          throw cause;
        }
        if (lasted === undefined) {
          next = (next + 1) % urls.length;
        } else if (lasted >= maxBackoff) {
          waits = new Backoff(minBackoff, maxBackoff);
        }
        const wait = waits.next() + retryAfter;
        this.#retry.emit(onError, cause, wait);
        await sleep(clock, wait, run.signal);
      }
    } finally {
      this.#finish(run);
    }
  }

  #begin(): AbortController {
    if (this.#run !== undefined || this.session !== undefined) {
      throw new TypeError("session: the client is in use; quit first");
    }
    this.#run = new AbortController();
    return this.#run;
  }

  #finish(run: AbortController): void {
    if (this.#run === run) {
      this.#run = undefined;
    }
  }

  /** Plays from a first address for as long as redirects lead on. It says how long the last session lasted, if any. */
  async #stay(url: URL, signal: AbortSignal): Promise<{ cause: Error; lasted: number | undefined }> {
    let lasted: number | undefined;
    let next: Route = { url, hops: 0 };
    try {
      for (;;) {
        const { session, route } = await this.#reach(next, signal);
        const joinedAt = this.clock.now();
        const cause = await session.ended;
        lasted = this.clock.now() - joinedAt;
        // A player who hurries from room to room has short sessions too, but speaks in each. Near the limit such a one
        // waits until the session counts as settled, and so is never stopped.
        const hurries = cause instanceof Redirect && session.hasSpoken && route.hops > this.#settings.redirects / 2;
        if (hurries && lasted < SETTLE_TIME) {
          await sleep(this.clock, SETTLE_TIME - lasted, signal);
        }
        next = this.#follow(hurries || lasted >= SETTLE_TIME ? { ...route, hops: 0 } : route, cause);
      }
    } catch (error) {
      return { cause: asError(error), lasted };
    }
  }

  /** Logs in at the end of a route, or wherever that redirects to. */
  async #reach(first: Route, signal: AbortSignal): Promise<{ session: Session; route: Route }> {
    let route = first;
    for (;;) {
      try {
        return { session: await this.#logIn(route, signal), route };
      } catch (error) {
        route = this.#follow(route, error);
      }
    }
  }

  /** Returns the route on from a redirect, and throws any other error. */
  #follow(from: Route, error: unknown): Route {
    if (!(error instanceof Redirect)) {
      throw error;
    }
    if (from.hops >= this.#settings.redirects) {
      throw new SessionError("bad-redirect", `more than ${this.#settings.redirects} redirects in a row`);
    }
    const allowed = from.url.protocol === "wss:" ? /^wss:\/\//i : /^wss?:\/\//i;
    if (!allowed.test(error.address)) {
      throw new SessionError("bad-redirect", `no way from ${from.url.protocol} to ${JSON.stringify(error.address)}`);
    }
    return { url: socketURL(error.address), hops: from.hops + 1, ticket: error.ticket() };
  }

  async #introduce({ ticket }: Route): Promise<Introduction> {
    const settings = this.#settings;
    const own = ["echo", ...(settings.keep > 0 ? ["resume"] : []), ...(settings.redirects > 0 ? ["redirect"] : [])];
    const offer = { features: [...new Set([...this.#features, ...own])], instance: this.#instance };
    if (ticket !== undefined) {
      return { ...offer, player: this.#player, ticket };
    }
    const { player = "", pass } = await this.#credentials();
    this.#player = player;
    return { ...offer, player, pass };
  }

  async #credentials(): Promise<Partial<Credentials>> {
    try {
      return (await this.#settings.credentials?.()) ?? this.#settings;
    } catch (error) {
      throw error instanceof Refusal ? error : new SessionError("credentials", "no credentials", { cause: error });
    }
  }

  async #logIn(route: Route, signal: AbortSignal): Promise<Session> {
    const who = await this.#introduce(route);
    signal.throwIfAborted();
    const connection = new Connection(route.url, this.#settings);
    const hangUp = (): void => connection.quit(signal.reason);
    signal.addEventListener("abort", hangUp);
    try {
      const welcome = await logIn(connection, this.#settings, who);
      signal.throwIfAborted();
      const session = new Session({ url: route.url, who, welcome }, this.#settings, this.#handlers);
      signal.removeEventListener("abort", hangUp);
      this.#session = session;
      session.start(connection);
      return session;
    } catch (error) {
      signal.removeEventListener("abort", hangUp);
      if (hasCode(error, "refused", "redirected", "quit")) {
        connection.close(error);
      } else {
        connection.quit(asError(error)); // the server may have let the player in
      }
      throw error;
    }
  }
}

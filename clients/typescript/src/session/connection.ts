import { notify } from "../construct.js";
import { DuskError } from "../error.js";
import type { Message } from "../message.js";
import { StreamReader } from "../stream.js";
import { asError, SessionError } from "./errors.js";
import { MSG_AUTH, MSG_QUIT } from "./names.js";
import type { Settings } from "./options.js";

/** Bounds the messages that wait for a login to end. Each counts as 64 bytes more than it has. */
const MAX_WAITING_BYTES = 4_194_304;
/** Past this many unsent bytes, an unreliable message would only arrive late. */
const CONGESTED_BYTES = 65_536;
const OPEN = 1;

export interface Receiver {
  receive(message: Message): void;
  /** Is called once, after the last message. */
  lose(error: Error): void;
}

/** Returns the ws: or wss: URL of an address, which may be relative to the page, or http: or https:. */
export function socketURL(address: string | URL): URL {
  const { location } = globalThis as { location?: { href: string } }; // which Node lacks
  const url = new URL(address, location?.href);
  url.protocol = url.protocol.replace(/^http/, "ws");
  url.hash = ""; // a certificate's pin, which no browser can check
  if (url.protocol !== "ws:" && url.protocol !== "wss:") {
    throw new TypeError(`session: want a ws: or wss: address, not ${url.protocol}`);
  }
  return url;
}

/**
 * One WebSocket. During a login, exchange picks the replies out of what arrives, and the rest waits. After listen,
 * each message is handled in the socket's own event, which a browser doesn't throttle as it does timers.
 */
export class Connection {
  /** The messages that have been written, and those that have been handed on. */
  sent = 0;
  received = 0;

  readonly #socket: WebSocket;
  readonly #settings: Settings;
  readonly #end = new AbortController();
  #receiver: Receiver | undefined;
  #waiting: Message[] = [];
  #waitingBytes = 0;
  #wake: (() => void) | undefined;

  constructor(url: URL, settings: Settings) {
    const reader = new StreamReader(settings.limits);
    const lose = (): void => this.close(new SessionError("lost", `no connection to ${url.host}`));
    this.#settings = settings;
    this.#socket = new (settings.WebSocket ?? WebSocket)(url.href, "dusk");
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#wake?.();
    this.#socket.onmessage = (event: { data: unknown }) => this.#readFrame(reader, event.data);
    this.#socket.onclose = lose;
    this.#socket.onerror = lose;
  }

  /** Aborts when the connection has ended, with the cause as its reason. */
  get signal(): AbortSignal {
    return this.#end.signal;
  }

  get congested(): boolean {
    return this.#socket.bufferedAmount > CONGESTED_BYTES;
  }

  /** Writes a message, and returns its number on this connection. */
  send(message: Message): number {
    if (this.#socket.readyState === OPEN) {
      this.#trace(message, true);
      this.#socket.send(message.wire as Uint8Array<ArrayBuffer>);
    }
    this.sent++;
    return this.sent;
  }

  /** Sends a MSG_AUTH once the socket is open, and returns the reply. */
  async exchange(request: Message, timeout: number): Promise<Message> {
    const giveUp = (): void => this.close(new SessionError("timeout", `no reply to the login within ${timeout} ms`));
    const cancelTimer = this.#settings.clock.after(timeout, giveUp);
    try {
      while (this.#socket.readyState !== OPEN && !this.signal.aborted) {
        await this.#change();
      }
      this.send(request);
      return await this.reply();
    } finally {
      cancelTimer();
    }
  }

  /** Returns the next MSG_AUTH, though the connection may have ended since it came. */
  async reply(): Promise<Message> {
    for (let i = 0; ; i++) {
      while (i >= this.#waiting.length) {
        this.signal.throwIfAborted();
        await this.#change();
      }
      const message = this.#waiting[i] as Message;
      if (message.name === MSG_QUIT) {
        throw new SessionError("quit", "the server quit");
      }
      if (message.name === MSG_AUTH) {
        this.#waiting.splice(i, 1);
        this.received++;
        return message;
      }
    }
  }

  /** Hands on the messages that have waited, and from now on each as it comes. */
  listen(receiver: Receiver): void {
    for (const message of this.#waiting.splice(0)) {
      this.received++;
      receiver.receive(message);
    }
    if (this.signal.aborted) {
      receiver.lose(this.signal.reason);
    } else {
      this.#receiver = receiver;
    }
  }

  /** Ends the connection with a MSG_QUIT, so that the server keeps no seat. It may follow a login that has had no reply. */
  quit(cause: Error): void {
    this.send(notify(MSG_QUIT));
    this.close(cause);
  }

  /** Ends the connection. What has been sent still goes out. */
  close(cause: Error): void {
    if (this.signal.aborted) {
      return;
    }
    this.#end.abort(cause);
    this.#socket.close();
    this.#wake?.();
    this.#receiver?.lose(cause);
  }

  #change(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #readFrame(reader: StreamReader, frame: unknown): void {
    try {
      if (!(frame instanceof ArrayBuffer)) {
        throw new DuskError("syntax", "the server sent a text frame");
      }
      reader.push(new Uint8Array(frame));
      while (!this.signal.aborted) {
        const message = reader.next();
        if (message === undefined) {
          reader.end(); // a frame holds whole messages
          return;
        }
        this.#take(message);
      }
    } catch (error) {
      this.close(asError(error));
    }
  }

  #take(message: Message): void {
    this.#trace(message, false);
    if (this.#receiver !== undefined) {
      this.received++;
      this.#receiver.receive(message);
      return;
    }
    this.#waitingBytes += message.wire.length + 64;
    if (this.#waitingBytes > MAX_WAITING_BYTES) {
      throw new SessionError("limit", "the server sends much, and no reply to the login");
    }
    this.#waiting.push(message);
    this.#wake?.();
  }

  #trace(message: Message, sent: boolean): void {
    try {
      this.#settings.trace?.(message, sent);
    } catch (error) {
      this.#settings.onError(error);
    }
  }
}

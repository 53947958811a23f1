import type { Message } from "../message.js";
import type { MessageType } from "../protocol.js";
import { Listeners } from "./listeners.js";
import type { Settings } from "./options.js";
import type { Session } from "./session.js";

/** What a game has asked to hear of. It outlasts any one session. */
export class Handlers {
  readonly join = new Listeners<[Session]>();
  readonly leave = new Listeners<[Error, Session]>();
  readonly away = new Listeners<[Error, Session]>();
  readonly back = new Listeners<[Session]>();

  readonly #settings: Settings;
  readonly #types: ReadonlyMap<number, MessageType<unknown>>;
  readonly #byName = new Map<number, Listeners<[Message, Session]>>();

  constructor(settings: Settings) {
    const received = settings.messages.filter((type) => type.from !== "client");
    this.#settings = settings;
    this.#types = new Map(received.map((type) => [type.name, type]));
  }

  add(name: number, handler: (message: Message, session: Session) => void): () => void {
    const listeners = this.#byName.get(name) ?? new Listeners();
    this.#byName.set(name, listeners);
    return listeners.add(handler);
  }

  /** Returns the value of a message from the server, or throws if it breaks the schema. */
  decode<T>(type: MessageType<T>, message: Message): T {
    return type.decode(message, { ...this.#settings.limits, from: "server" });
  }

  /** Throws if a message breaks the schema. */
  check(message: Message): void {
    const type = this.#types.get(message.name);
    if (type !== undefined) {
      this.decode(type, message);
    }
  }

  /** Runs a message's handlers. If it is a batch with an invalid member, it throws and runs none. */
  dispatch(message: Message, session: Session): void {
    if (this.#isBatch(message)) {
      this.check(message);
    }
    this.#run(message, session);
  }

  #isBatch(message: Message): boolean {
    return this.#types.get(message.name)?.role === "batch";
  }

  #run(message: Message, session: Session): void {
    const listeners = this.#byName.get(message.name);
    if (listeners !== undefined && !listeners.empty) {
      listeners.emit(this.#settings.onError, message, session);
    } else if (this.#isBatch(message)) {
      for (const member of message.fields()) {
        this.#run(member, session);
      }
    }
  }
}

// Joins the page to the TypeScript client, which has the login, queries and pings.

import {
  type Answers,
  Client,
  type Message,
  type Question,
  Refusal,
  SessionError,
  toJSON,
} from "./generated/duskmsg/index.js";
import { FEATURE_ATOMIC, MsgCommand, messages, protocol } from "./generated/mud.dusk.js";

/** The names from here up are netcode's own: the probes that time the round trip, say. */
const FIRST_RESERVED_NAME = 240;

/** The JSON form, in which the page takes messages, since it shows them field by field. */
interface PlainMessage {
  type: string;
  name: number;
  id?: string;
  value?: unknown;
}

interface Owner {
  /** Resolves to an answer for each question, or to null to decline. */
  ask(questions: readonly Question[]): Promise<{ text: string }[] | null>;
  /** The login has succeeded. */
  join(id: string): void;
  /** Takes each message that is the game's. */
  apply(message: PlainMessage): void;
  /** Sees the messages, both ways. */
  trace(message: PlainMessage, sent: boolean): void;
  /** Is called once, at the end. The reason is empty if the player chose to go. */
  leave(reason: string): void;
}

function plain(message: Message): PlainMessage {
  return JSON.parse(toJSON(message));
}

/** Returns the field of a list that has this name, if there is one. */
export function field(list: { value: PlainMessage[] }, name: number): PlainMessage | undefined {
  return list.value.find((f) => f.name === name);
}

/** One login, and the game that follows it. */
export class Session {
  readonly #client: Client;
  readonly #owner: Owner;
  #asking = false;

  constructor(url: URL, player: string, pass: string, owner: Owner) {
    this.#owner = owner;
    this.#client = new Client({
      protocol,
      messages,
      player: player.toWellFormed(),
      pass: pass.toWellFormed(),
      features: [FEATURE_ATOMIC],
      keep: 0, // this server keeps no seats
      redirects: 0, // the page's policy allows it no other server
      answer: (questions) => this.#ask(questions),
      query: (questions) => this.#ask(questions),
      trace: (message, sent) => {
        if (message.name < FIRST_RESERVED_NAME) {
          owner.trace(plain(message), sent);
        }
      },
    });
    this.#client.onJoin((session) => owner.join(String(session.id)));
    for (const { name } of messages.filter((type) => type.from === "server")) {
      this.#client.onName(name, (message) => owner.apply(plain(message)));
    }
    this.#run(url);
  }

  command(text: string): void {
    this.#client.send(MsgCommand, text.toWellFormed());
  }

  async #run(url: URL): Promise<void> {
    try {
      const session = await this.#client.dial(url);
      this.#owner.leave(explain(await session.ended, "The connection was lost."));
    } catch (error) {
      const lost = this.#asking ? "The server stopped waiting for your answers." : "The server can't be reached.";
      this.#owner.leave(explain(error, lost));
    }
  }

  async #ask(questions: readonly Question[]): Promise<Answers> {
    this.#asking = true;
    const answers = await this.#owner.ask(questions);
    this.#asking = false;
    return answers?.map(({ text }) => text.toWellFormed());
  }
}

/** Puts the end of a login or a game in a player's words. */
function explain(cause: unknown, otherwise: string): string {
  if (cause instanceof Refusal) {
    return cause.reason;
  }
  switch (cause instanceof SessionError ? cause.code : undefined) {
    case "quit":
    case "answer":
      return "";
    case "timeout":
      return "The server has stopped answering.";
    default:
      return otherwise;
  }
}

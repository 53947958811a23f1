// A client's end of docs/wire/rooms.md. Each stay, in a room or in the lobby, is a numbered visit, and a message is
// handled only in the visit in which it was sent. A WebSocket keeps its order, so this end sends no envelopes.

import { byte, int, list, notify, string } from "../construct.js";
import { DuskError } from "../error.js";
import type { Message } from "../message.js";
import type { Mirror } from "../replica/mirror.js";
import { Reporter } from "../replica/reporter.js";
import type { Client } from "./client.js";
import { Refusal, SessionError } from "./errors.js";
import { Listeners } from "./listeners.js";
import { MSG_ROOM } from "./names.js";
import type { Session } from "./session.js";
import { Timer } from "./time.js";

const FIELD_ROOM = { visit: 0, carried: 1, entered: 2, arrived: 2, join: 3, leave: 4, refused: 4 } as const;
const FIELD_JOIN = { wish: 0, name: 1, kind: 2, password: 3, again: 4 } as const;
const FIELD_ENTERED = { name: 0, kind: 1, tick: 2, wish: 3, reason: 4, retry: 5, returning: 6 } as const;
const FIELD_REFUSED = { wish: 0, reason: 1, retry: 2 } as const;

const MAX_NAME_BYTES = 64;
const MAX_PASSWORD_BYTES = 200;
/** A string's type code, name and length. */
const STRING_HEAD_BYTES = 4;
const MAX_HELD_BYTES = 4_194_304;
/** How long a client goes on asking for its room, while it is told to try again. */
const REJOIN_FOR = 120_000;

export interface RoomRequest {
  /** Without one, any room of the kind that has a free seat. */
  readonly name?: string | undefined;
  /** What to open if there is no such room. */
  readonly kind?: string | undefined;
  readonly password?: string | undefined;
}

/** Where a client is. */
export interface Entry {
  /** Both are empty for the lobby. */
  readonly name: string;
  readonly kind: string;
  /** The milliseconds between the room's ticks. */
  readonly tick: number;
  /** For the player to read, if it is back in the lobby by no wish of its own. */
  readonly reason: string;
  /** The client is in the lobby only until it has its room again, which it asks for by itself. */
  readonly rejoining: boolean;
  /** The room knew the player from a session that was lost, or from its checkpoint. */
  readonly returning: boolean;
}

const lobby: Entry = { name: "", kind: "", tick: 0, reason: "", rejoining: false, returning: false };

/** A join that has had no answer. */
interface Wish {
  readonly request: RoomRequest;
  /** 0 until it is sent. */
  number: number;
  /** Only if the client repeats it by itself. */
  giveUpAt?: number;
}

const textIn = (body: Message, name: number): string => body.field(name)?.asString() ?? "";
const numberIn = (body: Message, name: number): number => body.field(name)?.asInt() ?? 0;
const millisecondsIn = (body: Message, name: number): number => Number(body.field(name)?.asLong() ?? 0n) / 1e6;

/** Picks rooms on whatever server a client is logged in to, and gets back in after a new login. Make it before dialling. */
export class Rooms {
  readonly #client: Client;
  readonly #mirror: Mirror | undefined;
  readonly #reporter: Reporter | undefined;
  readonly #entered = new Listeners<[Entry]>();
  readonly #refused = new Listeners<[Refusal, RoomRequest]>();

  #entry = lobby;
  #visit = 0;
  /** What has overtaken the start of its visit. */
  #held: { visit: number; message: Message }[] = [];
  #heldBytes = 0;

  #wishes = 0;
  #wish: Wish | undefined;
  readonly #retryTimer: Timer;
  /** The request that leads to the room that the client is in. */
  #wayBack: RoomRequest | undefined;

  /** A mirror follows whichever room the client is in, and is emptied at each move. */
  constructor(client: Client, { mirror }: { mirror?: Mirror } = {}) {
    this.#client = client;
    this.#mirror = mirror;
    this.#retryTimer = new Timer(client.clock);
    this.#reporter = mirror && new Reporter(client, mirror);
    client.offer("rooms");
    client.onJoin(() => this.#begin());
    client.onLeave(() => this.#retryTimer.stop());
    client.onQuit(() => this.#forget()); // the next login may be another player's
    client.onName(MSG_ROOM, (message, session) => this.#receive(message, session));
  }

  /** Where the client is, or was when its session ended. */
  get room(): Entry {
    return this.#entry;
  }

  /** The client has come to a room, or back to the lobby. The messages that follow are that place's. */
  onEnter(listener: (entry: Entry) => void): () => void {
    return this.#entered.add(listener);
  }

  /** A join has failed, and the client stays where it was. */
  onRefused(listener: (refusal: Refusal, request: RoomRequest) => void): () => void {
    return this.#refused.add(listener);
  }

  /** Asks for a room, in place of any join that has had no answer. With no session, it asks when there is one. */
  join(request: RoomRequest): void {
    this.#wish = { request: { ...request }, number: 0 };
    this.#ask();
  }

  /** Asks for the lobby. */
  leave(): void {
    this.#forget();
    this.#send(0, notify(FIELD_ROOM.leave));
  }

  /** Sends the mirror's report now, so that an input needn't wait for the next. */
  flush(): void {
    this.#reporter?.flush();
  }

  #send(visit: number, body: Message): void {
    const { session } = this.#client;
    if (session?.has("rooms")) {
      session.send(list(MSG_ROOM, [int(FIELD_ROOM.visit, visit), body]));
    }
  }

  #ask(): void {
    const wish = this.#wish;
    const { session } = this.#client;
    this.#retryTimer.stop();
    if (wish === undefined || session === undefined) {
      return;
    }
    this.#wishes++;
    const number = this.#wishes;
    wish.number = number;
    const body = joinBody(wish);
    if (body !== undefined && session.has("rooms")) {
      this.#send(0, body);
      return;
    }
    const reason = body ? "This server has no rooms." : "The room's name or password is too long.";
    queueMicrotask(() => this.#refuse(number, new Refusal(reason)));
  }

  #askAfter(wait: number): void {
    this.#retryTimer.set(wait, () => this.#ask());
  }

  /** A session has logged in, which puts it in the lobby. */
  #begin(): void {
    this.#visit = 0;
    this.#held = [];
    this.#heldBytes = 0;
    const giveUpAt = this.#client.clock.now() + REJOIN_FOR;
    if (this.#wish === undefined) {
      this.#wish = this.#wayBack && { request: this.#wayBack, number: 0, giveUpAt };
    } else if (this.#wish.number !== 0 || this.#wish.giveUpAt !== undefined) {
      this.#wish.giveUpAt = giveUpAt;
    }
    this.#wayBack = undefined;
    this.#ask();
    if (this.#entry.name !== "") {
      this.#enter({ ...lobby, reason: "The connection has changed." });
    }
  }

  #forget(): void {
    this.#wish = undefined;
    this.#wayBack = undefined;
  }

  #receive(message: Message, session: Session): void {
    const visit = numberIn(message, FIELD_ROOM.visit);
    const carried = message.field(FIELD_ROOM.carried);
    const entered = message.field(FIELD_ROOM.entered);
    const refused = message.field(FIELD_ROOM.refused);
    if (carried !== undefined) {
      const [inside, ...more] = carried.fields();
      if (inside === undefined || inside.name === MSG_ROOM || more.length > 0) {
        throw new DuskError("bad-count", "an envelope holds one message of the game's", [MSG_ROOM, carried.name]);
      }
      this.#open(visit, inside, session);
    } else if (entered !== undefined) {
      this.#arrive(visit, entered, session);
    } else if (refused !== undefined) {
      const refusal = new Refusal(textIn(refused, FIELD_REFUSED.reason), millisecondsIn(refused, FIELD_REFUSED.retry));
      this.#refuse(numberIn(refused, FIELD_REFUSED.wish), refusal);
    }
  }

  /** Handles what came in an envelope, holds it for a later visit, or drops it. */
  #open(visit: number, message: Message, session: Session): void {
    if (visit === this.#visit) {
      session.deliver(message);
    } else if (visit > this.#visit) {
      this.#held.push({ visit, message });
      this.#heldBytes += message.wire.length + 64;
      if (this.#heldBytes > MAX_HELD_BYTES) {
        session.quit(new SessionError("limit", "the server sends much for a room that the client isn't in"));
      }
    }
  }

  #arrive(visit: number, entered: Message, session: Session): void {
    const entry: Entry = {
      ...lobby,
      name: textIn(entered, FIELD_ENTERED.name),
      kind: textIn(entered, FIELD_ENTERED.kind),
      tick: millisecondsIn(entered, FIELD_ENTERED.tick),
      reason: textIn(entered, FIELD_ENTERED.reason),
      returning: numberIn(entered, FIELD_ENTERED.returning) !== 0,
    };
    this.#send(visit, notify(FIELD_ROOM.arrived));
    this.#visit = visit;
    this.#settleWish(entry, numberIn(entered, FIELD_ENTERED.wish), millisecondsIn(entered, FIELD_ENTERED.retry));
    this.#enter(entry);

    this.#heldBytes = 0;
    for (const held of this.#held.splice(0)) {
      this.#open(held.visit, held.message, session);
    }
  }

  /** Works out what the client still wishes for after an entry, and how it would get back there. */
  #settleWish({ name, kind }: Entry, answered: number, retry: number): void {
    const wish = this.#wish;
    const last = this.#wayBack;
    this.#wayBack = name === "" ? undefined : { name, kind };
    if (wish === undefined) {
      if (retry > 0 && last !== undefined) {
        this.#wish = { request: last, number: 0, giveUpAt: this.#client.clock.now() + retry + REJOIN_FOR };
        this.#askAfter(retry);
      }
      return;
    }
    if (name === "") {
      return;
    }
    const again = wish.giveUpAt !== undefined;
    const fits = wish.request.name ? wish.request.name === name : wish.request.kind === kind;
    if ((answered !== 0 && answered === wish.number) || (again && fits)) {
      this.#wayBack = { name, kind, password: wish.request.password };
      this.#wish = undefined;
    } else if (again) {
      this.#wish = undefined; // the server has other plans
    }
  }

  #enter(entry: Entry): void {
    this.#entry = { ...entry, rejoining: this.#wish?.giveUpAt !== undefined };
    this.#mirror?.reset();
    this.#entered.emit((error) => this.#client.report(error), this.#entry);
  }

  #refuse(number: number, refusal: Refusal): void {
    const wish = this.#wish;
    if (wish?.number !== number) {
      return;
    }
    if (refusal.retryAfter > 0 && this.#client.clock.now() + refusal.retryAfter < (wish.giveUpAt ?? 0)) {
      this.#askAfter(refusal.retryAfter);
      return;
    }
    this.#wish = undefined;
    this.#refused.emit((error) => this.#client.report(error), refusal, wish.request);
  }
}

/** Returns a wish as the server gets it, or undefined if its text is too long. */
function joinBody({ request, number, giveUpAt }: Wish): Message | undefined {
  const fields = [int(FIELD_JOIN.wish, number)];
  const texts = [
    [FIELD_JOIN.name, request.name, MAX_NAME_BYTES],
    [FIELD_JOIN.kind, request.kind, MAX_NAME_BYTES],
    [FIELD_JOIN.password, request.password, MAX_PASSWORD_BYTES],
  ] as const;
  for (const [name, text, max] of texts) {
    if (!text) {
      continue;
    }
    if (text.length > max || string(name, text).wire.length > STRING_HEAD_BYTES + max) {
      return undefined;
    }
    fields.push(string(name, text));
  }
  if (giveUpAt !== undefined) {
    fields.push(byte(FIELD_JOIN.again, 1));
  }
  return list(FIELD_ROOM.join, fields);
}

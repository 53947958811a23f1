import { FIELD_AUTH_KEY, messages, protocol } from "./generated/arena.dusk.js";
import { Client, Refusal, type RoomRequest, Rooms, SessionError, string, toHex } from "./generated/duskmsg/index.js";
import { Player } from "./player.js";
import type { Controls, Frame, Status } from "./screen.js";
import { World } from "./world.js";

// Times are in milliseconds.
/** Short, since a player is looking at the page meanwhile. */
const MAX_BACKOFF = 2000;
/** The pause before a player asks again for a room that has closed. */
const REOPEN_WAIT = 1000;
/** A server sends updates all the time, so a short silence is enough to give its connection up. */
const PING_AFTER = 1000;
const PING_TIMEOUT = 3000;
const STALL_TIME = 1000;

/** One player's way into a room, and back into it after a break. */
export class Game {
  readonly world = new World();
  readonly client: Client;
  readonly player: Player;

  readonly #rooms: Rooms;
  readonly #request: RoomRequest;
  /** Why the player is out of the game, if it is. */
  #pause = "";
  /** Why there is no way back. */
  #ending = "";
  #heardAt = performance.now();
  #askTimer: number | undefined;

  constructor(name: string, room: string, password: string) {
    this.#request = { name: room, kind: "arena", password };
    this.client = new Client({
      protocol,
      messages,
      player: name,
      fields: [string(FIELD_AUTH_KEY, toHex(crypto.getRandomValues(new Uint8Array(16))))],
      features: ["cues"],
      redirects: 0, // the address of another node isn't one for browsers
      maxBackoff: MAX_BACKOFF,
      pingAfter: PING_AFTER,
      pingTimeout: PING_TIMEOUT,
      trace: (_, sent) => {
        if (!sent) {
          this.#heardAt = performance.now();
        }
      },
    });
    this.#rooms = new Rooms(this.client, { mirror: this.world.mirror });
    this.player = new Player(this.client, this.#rooms, this.world);

    this.client.onAway((cause) => {
      this.#pause = explain(cause);
    });
    this.client.onBack(() => {
      this.#pause = "";
    });
    this.client.onRetry((cause) => {
      this.#pause = explain(cause);
    });
    this.#rooms.onEnter(({ name, reason, rejoining }) => {
      this.#pause = name ? "" : reason || "The room has closed.";
      if (name === "" && !rejoining) {
        this.#askAfter(REOPEN_WAIT);
      }
    });
    this.#rooms.onRefused(({ reason, retryAfter }) => {
      if (retryAfter > 0) {
        this.#pause = reason;
        this.#askAfter(retryAfter);
      } else {
        this.#ending = reason;
        this.client.quit();
      }
    });
  }

  /** Plays for as long as there is a way, and resolves to why there no longer is. That is empty after a quit. */
  async run(address: string): Promise<string> {
    this.#rooms.join(this.#request);
    try {
      await this.client.redial(address);
      return this.#ending;
    } catch (error) {
      return explain(error);
    } finally {
      clearTimeout(this.#askTimer);
    }
  }

  frame(controls: Controls, now: number): Frame {
    return this.player.frame(controls, now, this.#status());
  }

  #askAfter(wait: number): void {
    clearTimeout(this.#askTimer);
    this.#askTimer = setTimeout(() => {
      if (this.#rooms.room.name === "") {
        this.#rooms.join(this.#request);
      }
    }, wait);
  }

  #status(): Status {
    if (this.#pause !== "") {
      return { status: `${this.#pause} Getting back in…`, stalled: true, paused: true };
    }
    const silence = performance.now() - this.#heardAt;
    if (silence > STALL_TIME) {
      return { status: `No word from the server for ${Math.floor(silence / 1000)} s`, stalled: true, paused: false };
    }
    const rtt = Math.max(Math.round(this.client.session?.rtt ?? 0), 1);
    return { status: this.world.mirror.synced ? `On a server · ${rtt} ms` : "Joining…", stalled: false, paused: false };
  }
}

/** Puts the end of a connection in a player's words. */
function explain(cause: unknown): string {
  if (cause instanceof Refusal) {
    return cause.reason;
  }
  const code = cause instanceof SessionError ? cause.code : undefined;
  if (code === "timeout") {
    return "The server stopped answering.";
  }
  return code === "quit" ? "The server closed the connection." : "The connection was lost.";
}

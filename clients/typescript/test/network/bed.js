// What the tests against a Go server share. That is package servertest, which go test starts.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { kinds, MsgOrder, MsgSay, messages, protocol } from "../../build/generated/track.dusk.js";
import { Client, Mirror, Rooms } from "../../build/src/index.js";

export const url = process.env.DUSK_SERVER;

const PATIENCE = 60_000;

/** Waits until a function returns something true, and returns that. */
export async function until(condition) {
  for (const end = Date.now() + PATIENCE; Date.now() < end; await sleep(2)) {
    const result = condition();
    if (result) {
      return result;
    }
  }
  throw new Error(`it never came to: ${condition}`);
}

/** A client that keeps what it hears. It quits with the test, which fails if an error is left in its errors. */
export class Player {
  errors = [];
  events = [];
  #said = [];

  constructor(t, options = {}) {
    const onError = (error) => this.errors.push(error);
    this.client = new Client({ protocol, messages, player: "ada", pass: "sesame", minBackoff: 5, onError, ...options });
    this.client.on(MsgSay, (text) => this.#said.push(text));
    for (const event of ["Join", "Leave", "Away", "Back"]) {
      this.client[`on${event}`](() => this.events.push(event.toLowerCase()));
    }
    t.after(() => {
      this.client.quit();
      if (this.errors.length > 0) {
        throw this.errors[0];
      }
    });
  }

  order(verb, text = "") {
    this.client.send(MsgOrder, { verb, text });
  }

  /** Gives an order, and returns what the server says next. */
  async reply(verb, text) {
    this.order(verb, text);
    await until(() => this.#said.length > 0);
    return this.#said.shift();
  }

  /** Returns a list that the values of a message are added to. */
  collect(type) {
    const values = [];
    this.client.on(type, (value) => values.push(value));
    return values;
  }
}

export async function logIn(t, options, address = url) {
  const player = new Player(t, options);
  player.session = await player.client.dial(address);
  return player;
}

/** Returns a player with rooms and a mirror, which stays logged in. */
export function visitor(t, options = {}, address = url) {
  const player = new Player(t, options);
  player.mirror = new Mirror({ protocol, kinds, clock: options.clock, onError: (error) => player.errors.push(error) });
  player.rooms = new Rooms(player.client, { mirror: player.mirror });
  player.entries = [];
  player.rooms.onEnter((entry) => player.entries.push(entry));
  player.client.redial(address).catch((error) => player.errors.push(error));
  return player;
}

/** Returns a visitor that is in the room of this test, and has its world. */
export async function racer(t, options, address) {
  const player = visitor(t, options, address);
  player.rooms.join({ name: roomOf(t), kind: "race" });
  await until(() => player.mirror.synced);
  return player;
}

export function roomOf(t) {
  return t.name.slice(0, 64);
}

/** A way to the server that a test can break. */
export class Wire {
  /** While it is set, what arrives is thrown away. */
  swallows = false;
  #sockets = new Set();

  static async open(t) {
    const wire = new Wire();
    const server = createServer((socket) => wire.#join(socket)).listen(0, "127.0.0.1");
    await once(server, "listening");
    wire.url = `ws://127.0.0.1:${server.address().port}`;
    t.after(() => {
      server.close();
      wire.cut();
    });
    return wire;
  }

  /** Breaks each connection without a word. New ones get through. */
  cut() {
    this.swallows = false;
    for (const socket of this.#sockets) {
      socket.destroy();
    }
    this.#sockets.clear();
  }

  #join(near) {
    const { hostname, port } = new URL(url);
    const far = connect(port, hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      this.#sockets.add(from.setNoDelay());
      from.on("data", (data) => this.swallows || to.write(data));
      from.on("close", () => to.end());
      from.on("error", () => to.destroy());
    }
  }
}

/** A clock that stands still until it is told to go on. */
export class HeldClock {
  time = 0;
  #timers = new Set();

  now() {
    return this.time;
  }

  after(wait, call) {
    const timer = { at: this.time + wait, call };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** Fires the timers that are due by then, each once and late, as a browser does for a background tab. */
  jump(wait) {
    this.time += wait;
    for (const timer of [...this.#timers].filter(({ at }) => at <= this.time)) {
      if (this.#timers.delete(timer)) {
        timer.call();
      }
    }
  }
}

import { DuskError } from "../error.js";
import type { Clock } from "../session/time.js";
import { StringReceiver } from "../tables.js";
import type { State } from "./cells.js";
import { TickClock } from "./clock.js";
import type { Entity } from "./entity.js";
import { type Greeting, type Header, type Seed, type Term, WINDOW } from "./header.js";
import type { Stream } from "./stream.js";

/** A mirror's end of one stream: which of its updates were applied, and what they said besides their entities. */
export class Feed {
  readonly stream: Stream;
  readonly greeting: Greeting;
  readonly clock: TickClock;
  readonly slots = new Map<number, Entity>();
  readonly strings = new StringReceiver();
  seeds: readonly Seed[] = [];
  /** What the two schemas have in common, if the authority's lacks some of the mirror's. */
  shared: readonly Term[] | undefined;
  synced = false;
  reportDue = false;

  /** The number of the last update that was applied, and its base. */
  latest = 0;
  base = 0;
  /** Bit i says that update latest - 1 - i was applied. */
  earlier = 0n;

  /** The highest so far. */
  #tick = 0;
  /** An entity that no update has named is known to have stood still up to this tick. */
  #unchangedUntil = 0;
  /** The latest update left something out. */
  #partial = false;

  /** Starts with an update of a stream that the mirror hasn't heard. */
  constructor({ stream, greeting, number }: Header, local: Clock, delay: number | undefined) {
    if (greeting === undefined) {
      throw new DuskError("out-of-range", `update ${number} is of a stream whose start this mirror doesn't have`);
    }
    this.stream = stream;
    this.greeting = greeting;
    this.clock = new TickClock(local, greeting.interval, delay);
  }

  /** Throws unless the mirror has the baselines that an update needs. */
  checkBase({ number, base }: Header): void {
    const applied = base === 0 || base === this.latest || (base < this.latest && this.#appliedEarlier(base));
    if (base < this.base || !applied) {
      throw new DuskError("out-of-range", `update ${number} is based on ${base}, which this mirror doesn't have`);
    }
  }

  #appliedEarlier(number: number): boolean {
    return ((this.earlier >> BigInt(this.latest - 1 - number)) & 1n) === 1n;
  }

  /** Makes an update the latest. Its entities' new states go in between, from record. */
  advance(header: Header, recordStates: () => void): void {
    const gap = header.number - this.latest;
    if (!this.#partial) {
      // An authority is silent only while nothing changes.
      this.#unchangedUntil = Math.max(this.#unchangedUntil, header.tick - gap);
    }
    const withLatest = (this.earlier << 1n) | (this.latest > 0 ? 1n : 0n);
    this.earlier = BigInt.asUintN(WINDOW, withLatest << BigInt(Math.min(gap - 1, WINDOW)));
    this.latest = header.number;
    this.base = header.base;
    this.#tick = Math.max(this.#tick, header.tick);
    this.clock.observe(header.tick, header.lag);
    if (header.seeds.length > 0) {
      this.seeds = header.seeds;
    }

    recordStates();

    this.synced ||= header.synced;
    this.#partial = header.partial;
    if (!header.partial) {
      this.#unchangedUntil = this.#tick;
    }
  }

  /** Gives an entity the state that the latest update has for it. */
  record(entity: Entity, state: State): void {
    const { baselines, samples } = entity;
    baselines.dropBefore(this.base);
    baselines.add(this.latest, state);
    // Something that sets off after standing still does so in the last tick, not over all the time since it was heard of.
    const last = samples.versions.at(-1);
    if (last !== undefined && last.at < this.#unchangedUntil) {
      samples.add(this.#unchangedUntil, entity.state);
    }
    samples.dropBefore(this.#tick - this.clock.reach);
    samples.add(this.#tick, state);
    entity.state = state;
  }
}

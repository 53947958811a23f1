import { fromCells, type KindType } from "../kind.js";
import { blend } from "./blend.js";
import type { State } from "./cells.js";

/** A mirror's copy of an entity. After it leaves it keeps its last values, and if it comes back that is as a new one. */
export interface Remote<T> {
  /** The same everywhere. */
  readonly id: bigint;
  /** A peer, or 0n for nobody. */
  readonly owner: bigint;
  /** The mirror's own peer owns it. */
  readonly mine: boolean;
  /** Returns the newest fields that the authority has sent. Those that this peer may not read have their defaults. */
  get(): T;
  /** Returns the fields as they were at Mirror.shown, for drawing. It never guesses beyond the newest. */
  smooth(): T;
}

interface Version {
  readonly at: number;
  readonly state: State;
}

/** States in rising order of an update's number, or of a tick. */
export class Timeline {
  readonly versions: Version[] = [];

  /** Returns the index of the last version that is no later than at, or -1. */
  find(at: number): number {
    let index = this.versions.length - 1;
    while (index >= 0 && (this.versions[index] as Version).at > at) {
      index--;
    }
    return index;
  }

  /** Drops what find can no longer return for at or later. */
  dropBefore(at: number): void {
    this.versions.splice(0, Math.max(this.find(at), 0));
  }

  add(at: number, state: State): void {
    if (this.versions.at(-1)?.at === at) {
      this.versions.pop();
    }
    this.versions.push({ at, state });
  }
}

/** What an entity needs of its mirror. */
interface Viewpoint {
  readonly peer: bigint;
  shown(): number;
}

export class Entity<T = unknown> implements Remote<T> {
  readonly id: bigint;
  readonly kind: KindType<T>;
  state: State;
  /** The current stream has told of it. */
  hasSlot = false;
  /** By update, from the mirror's base on. */
  baselines = new Timeline();
  /** By tick, for as long as smooth may need them. */
  samples = new Timeline();
  readonly #mirror: Viewpoint;

  constructor(id: bigint, kind: KindType<T>, state: State, mirror: Viewpoint) {
    this.id = id;
    this.kind = kind;
    this.state = state;
    this.#mirror = mirror;
  }

  get owner(): bigint {
    return ownerIn(this.state);
  }

  get mine(): boolean {
    return this.owner === this.#mirror.peer;
  }

  get(): T {
    return fromCells(this.kind, this.state);
  }

  smooth(): T {
    const shown = this.#mirror.shown();
    const index = Math.max(this.samples.find(shown), 0);
    const from = this.samples.versions[index];
    const to = this.samples.versions[index + 1];
    if (from === undefined || to === undefined || shown <= from.at) {
      return fromCells(this.kind, from?.state ?? this.state);
    }
    return blend(this.kind, from.state, to.state, (shown - from.at) / (to.at - from.at));
  }
}

/** A peer is signed, as a session's id is, though its cell isn't. */
export function ownerIn(state: State): bigint {
  return BigInt.asIntN(64, state[0] as bigint);
}

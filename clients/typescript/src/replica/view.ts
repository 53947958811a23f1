import { DuskError } from "../error.js";
import { type Access, fromCells, type KindType, toCells } from "../kind.js";
import { Listeners } from "../session/listeners.js";
import { applyPatch, defaultsOf, patchBetween, type State, sameValue } from "./cells.js";
import { type Entity, ownerIn, type Remote } from "./entity.js";
import type { Step } from "./operations.js";
import type { EntityRequest, Request } from "./outbox.js";

/** What a view needs of its mirror. */
export interface ViewHost {
  peer(): bigint;
  requests(): readonly Request[];
  /** Queues a request. For a create it makes the id, and returns it. */
  ask(request: EntityRequest): bigint;
}

/**
 * A mirror's entities of one kind, in the order in which they entered. Its listeners run once the whole update is in
 * place. What asks the authority for something that the schema doesn't allow this peer throws a TypeError.
 */
export interface View<T> extends Iterable<Remote<T>> {
  readonly size: number;
  get(id: bigint): Remote<T> | undefined;

  onEnter(listener: (entity: Remote<T>) => void): () => void;
  /** Also for a new owner. */
  onChange(listener: (entity: Remote<T>, old: T) => void): () => void;
  /** One that isn't destroyed is out of sight. */
  onLeave(listener: (entity: Remote<T>, destroyed: boolean) => void): () => void;

  /** Asks for an entity that this peer will own, and returns its id. It enters when the authority has made it. */
  create(value: T): bigint;
  /** Asks for the changes that edit makes to what predicted returns. They happen together or not at all. */
  write(id: bigint, edit: (value: T) => void): void;
  destroy(id: bigint): void;
  /** Returns an entity as it will be if the authority grants this mirror's requests, if it will then be there. */
  predicted(id: bigint): T | undefined;
}

export class KindView<T> implements View<T> {
  readonly entities = new Map<bigint, Entity<T>>();
  readonly #kind: KindType<T>;
  readonly #host: ViewHost;
  readonly #entered = new Listeners<[Remote<T>]>();
  readonly #changed = new Listeners<[Remote<T>, T]>();
  readonly #left = new Listeners<[Remote<T>, boolean]>();

  constructor(kind: KindType<T>, host: ViewHost) {
    this.#kind = kind;
    this.#host = host;
  }

  get size(): number {
    return this.entities.size;
  }

  get(id: bigint): Remote<T> | undefined {
    return this.entities.get(id);
  }

  [Symbol.iterator](): Iterator<Remote<T>> {
    return this.entities.values();
  }

  onEnter(listener: (entity: Remote<T>) => void): () => void {
    return this.#entered.add(listener);
  }

  onChange(listener: (entity: Remote<T>, old: T) => void): () => void {
    return this.#changed.add(listener);
  }

  onLeave(listener: (entity: Remote<T>, destroyed: boolean) => void): () => void {
    return this.#left.add(listener);
  }

  announce({ entity, before, after, destroyed = false }: Step, onError: (error: unknown) => void): void {
    const remote = entity as Entity<T>;
    if (before === undefined) {
      this.#entered.emit(onError, remote);
    } else if (after === undefined) {
      this.#left.emit(onError, remote, destroyed);
    } else if (!this.#changed.empty && !after.every((value, i) => sameValue(value, before[i]))) {
      this.#changed.emit(onError, remote, fromCells(this.#kind, before));
    }
  }

  create(value: T): bigint {
    const kind = this.#kind;
    const patch = patchBetween(kind, defaultsOf(kind), toCells(kind, value));
    return this.#ask({ verb: "create", id: 0n, kind, patch }, true);
  }

  write(id: bigint, edit: (value: T) => void): void {
    const kind = this.#kind;
    const old = this.#mustPredict(id);
    const value = fromCells(kind, old);
    // A cell may not come back from its value as it was, as a NaN doesn't, and must not look edited for that.
    const unedited = toCells(kind, value);
    edit(value);
    const patch = patchBetween(kind, unedited, toCells(kind, value));
    if (patch.fields.length > 0) {
      this.#ask({ verb: "write", id, kind, patch }, ownerIn(old) === this.#host.peer());
    }
  }

  destroy(id: bigint): void {
    const state = this.#mustPredict(id);
    const request = { verb: "destroy", id, kind: this.#kind, patch: { fields: [], state } } as const;
    this.#ask(request, ownerIn(state) === this.#host.peer());
  }

  predicted(id: bigint): T | undefined {
    const state = this.#predict(id);
    return state && fromCells(this.#kind, state);
  }

  #ask(request: EntityRequest, owns: boolean): bigint {
    const kind = this.#kind;
    const permit = (access: Access, act: string): void => {
      if (access === "authority" || (access === "owner" && !owns)) {
        throw new TypeError(`replica: only the ${access} may ${act}`);
      }
    };
    if (request.verb !== "write") {
      permit(kind[request.verb], `${request.verb} a ${kind.label}`);
    }
    for (const field of kind.fields.filter((_, i) => request.patch.fields.includes(i))) {
      permit(field.write, `write ${kind.label}.${field.name}`);
    }
    return this.#host.ask(request);
  }

  #predict(id: bigint): State | undefined {
    const kind = this.#kind;
    let state = this.entities.get(id)?.state;
    for (const request of this.#host.requests()) {
      if (request.verb === "input" || request.id !== id || request.kind !== kind) {
        continue;
      }
      if (request.verb === "create") {
        state = [BigInt.asUintN(64, this.#host.peer()), ...defaultsOf(kind).slice(1)];
      }
      state = request.verb === "destroy" ? undefined : state && applyPatch(kind, state, request.patch);
    }
    return state;
  }

  #mustPredict(id: bigint): State {
    const state = this.#predict(id);
    if (state === undefined) {
      throw new DuskError("missing", `no ${this.#kind.label} in sight has id ${id}`);
    }
    return state;
  }
}

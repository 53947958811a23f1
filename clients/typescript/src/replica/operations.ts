// Reads an update's operations and works out what each does, changing no entity, so that a malformed update is refused whole.

import { DuskError } from "../error.js";
import type { Cell, CellValue } from "../kind.js";
import type { Parser } from "../parser.js";
import { defaultsOf, type Kind, readDifference, readSelection, readValue, type State } from "./cells.js";
import type { Entity } from "./entity.js";
import type { Feed } from "./feed.js";
import { type Header, MAX_SLOTS } from "./header.js";
import { readId } from "./stream.js";

/** Each operation's code is as many ones as its place here, and then a zero, which the last doesn't need. */
const VERBS = ["changeSameFields", "changeSameKind", "create", "change", "leave", "destroy"] as const;

/** One operation, checked and ready. */
export interface Step {
  readonly entity: Entity;
  readonly slot?: number;
  /** An entity that enters has no state before, and one that leaves none after. */
  readonly before: State | undefined;
  readonly after?: State;
  readonly destroyed?: boolean;
}

/** What a Planner needs of its mirror. */
export interface World {
  readonly kinds: ReadonlyMap<number, Kind>;
  readonly entities: ReadonlyMap<bigint, Entity>;
  /** The update is the first of its stream, so no entity's slot counts. */
  readonly fresh: boolean;
  newEntity(id: bigint, kind: Kind, state: State): Entity;
}

export class Planner {
  readonly #p: Parser;
  readonly #feed: Feed;
  readonly #world: World;
  readonly #steps: Step[] = [];
  readonly #created = new Set<bigint>();
  /** The kind and selection of the last change. */
  #kind: Kind | undefined;
  #cells: readonly number[] = [];

  constructor(p: Parser, feed: Feed, world: World) {
    this.#p = p;
    this.#feed = feed;
    this.#world = world;
  }

  plan({ base, firstSlot }: Header): Step[] {
    const p = this.#p;
    for (let slot = firstSlot; slot !== undefined; ) {
      const verb = this.#readVerb();
      if (verb === "create") {
        this.#create(slot);
      } else if (verb === "leave" || verb === "destroy") {
        this.#remove(slot, verb === "destroy");
      } else {
        this.#change(slot, verb, base);
      }
      slot = p.atEnd ? undefined : slot + 1 + p.smallUpTo(MAX_SLOTS - slot - 2);
    }
    return this.#steps;
  }

  #readVerb(): (typeof VERBS)[number] {
    let ones = 0;
    while (ones < VERBS.length - 1 && this.#p.bool()) {
      ones++;
    }
    return VERBS[ones] as (typeof VERBS)[number];
  }

  #readKind(): Kind {
    const number = this.#p.smallUpTo(255);
    const kind = this.#world.kinds.get(number);
    if (kind === undefined) {
      throw new DuskError("unknown-type", `the schema has no kind ${number}`);
    }
    return kind;
  }

  #create(slot: number): void {
    const id = readId(this.#p);
    const kind = this.#readKind();
    const after = defaultsOf(kind);
    for (const index of readSelection(this.#p, kind)) {
      after[index] = readValue(this.#p, kind.cells[index] as Cell, this.#feed.strings);
    }

    let known = this.#world.entities.get(id);
    const hasSlot = known?.hasSlot && !this.#world.fresh;
    if (known !== undefined && known.kind !== kind && !hasSlot) {
      // It is left from another game, which gave the same id to something else.
      this.#steps.push({ entity: known, before: known.state });
      known = undefined;
    }
    const occupant = this.#feed.slots.get(slot);
    const clashes = occupant === undefined ? hasSlot : occupant !== known || occupant.kind !== kind;
    if (clashes || this.#created.has(id)) {
      throw new DuskError("syntax", `entity ${id} clashes with one that is there`);
    }
    this.#created.add(id);
    this.#steps.push({ entity: known ?? this.#world.newEntity(id, kind, after), slot, before: known?.state, after });
  }

  #change(slot: number, verb: "change" | "changeSameKind" | "changeSameFields", base: number): void {
    const p = this.#p;
    if (verb === "change") {
      this.#kind = this.#readKind();
    }
    const kind = this.#kind;
    if (kind === undefined) {
      throw new DuskError("syntax", "the first change of an update names no kind");
    }
    if (verb !== "changeSameFields") {
      this.#cells = readSelection(p, kind);
    }

    const entity = this.#feed.slots.get(slot);
    const baseline = entity?.baselines.versions[entity.baselines.find(base)];
    if (entity?.kind !== kind || baseline === undefined) {
      throw new DuskError("missing", `slot ${slot} has no ${kind.label} to change`);
    }
    const after: CellValue[] = [...baseline.state];
    for (const index of this.#cells) {
      const cell = kind.cells[index] as Cell;
      after[index] = cell.relative
        ? readDifference(p, cell, after[index] as bigint)
        : readValue(p, cell, this.#feed.strings);
    }
    this.#steps.push({ entity, slot, before: entity.state, after });
  }

  #remove(slot: number, destroyed: boolean): void {
    const entity = this.#feed.slots.get(slot);
    // An empty slot is that of an entity whose creation was lost.
    if (entity !== undefined) {
      this.#steps.push({ entity, slot, before: entity.state, destroyed });
    }
  }
}

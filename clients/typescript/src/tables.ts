// Strings that travel as ids in a packed payload: from a table that both ends have, or one that the receiver learns.

import type { Composer } from "./composer.js";
import { DuskError } from "./error.js";
import type { Parser } from "./parser.js";
import { encodeUTF8 } from "./text.js";

const MAX_ENTRIES = 65536;

/** Reads a string that must not be in a table, since it would then have two encodings. */
function readUnlisted(p: Parser, ids: ReadonlyMap<string, number>): string {
  const text = p.string();
  if (ids.has(text)) {
    throw new DuskError("syntax", "the text is spelled out, but the table has an id for it");
  }
  return text;
}

/** Gives ids to strings that both ends agree on in advance. Any change to it makes a different format. */
export class StringTable {
  readonly #texts: readonly string[];
  readonly #ids: ReadonlyMap<string, number>;

  constructor(entries: readonly string[]) {
    this.#texts = [...entries];
    this.#ids = new Map(entries.map((text, id) => [text, id]));
    if (entries.length === 0 || entries.length > MAX_ENTRIES || this.#ids.size < entries.length) {
      throw new DuskError("bad-count", `a string table has from 1 to ${MAX_ENTRIES} different entries`);
    }
  }

  write(c: Composer, text: string): void {
    const id = this.#ids.get(text);
    if (id === undefined) {
      c.bool(false).string(text);
    } else {
      c.bool(true).index(id, this.#texts.length);
    }
  }

  read(p: Parser): string {
    return p.bool() ? (this.#texts[p.index(this.#texts.length)] as string) : readUnlisted(p, this.#ids);
  }
}

/** Bounds on a learned table, which must be the same at both ends. Zero means the default. */
export interface TableLimits {
  /** 256 by default, and at most 65,536. It sets the width of an id. */
  readonly maxEntries?: number | undefined;
  /** Of all entries' text together: 16 KiB by default. */
  readonly maxBytes?: number | undefined;
}

function entryLimit({ maxEntries = 0 }: TableLimits): number {
  return maxEntries > 0 ? Math.min(maxEntries, MAX_ENTRIES) : 256;
}

function byteLimit({ maxBytes = 0 }: TableLimits): number {
  return maxBytes > 0 ? maxBytes : 16 << 10;
}

/**
 * The writing end of a learned table. It sends a string with its id until it is told that the receiver has it, and
 * from then on the id alone. So a payload that is lost or late does no harm.
 */
export class StringSender {
  readonly #maxEntries: number;
  readonly #ids = new Map<string, number>();
  readonly #acknowledged = new Set<number>();
  readonly #taught = new WeakMap<Composer, Set<number>>();
  #room: number;

  constructor(limits: TableLimits = {}) {
    this.#maxEntries = entryLimit(limits);
    this.#room = byteLimit(limits);
  }

  write(c: Composer, text: string): void {
    const id = this.#ids.get(text) ?? this.#add(text);
    const taught = this.#taught.get(c) ?? new Set<number>();
    if (id === undefined) {
      c.bits(0b00, 2).string(text);
    } else if (this.#acknowledged.has(id) || taught.has(id)) {
      c.bool(true).index(id, this.#maxEntries);
    } else {
      c.bits(0b01, 2).index(id, this.#maxEntries).string(text);
      this.#taught.set(c, taught.add(id));
    }
  }

  /** Returns the ids that a payload teaches. */
  taught(c: Composer): number[] {
    return [...(this.#taught.get(c) ?? [])];
  }

  /** Says that the receiver has read a payload that taught these ids, or will before any later one. */
  acknowledge(ids: readonly number[]): void {
    for (const id of ids.filter((id) => id < this.#ids.size)) {
      this.#acknowledged.add(id);
    }
  }

  #add(text: string): number | undefined {
    const id = this.#ids.size;
    const size = encodeUTF8(text).length;
    if (id === this.#maxEntries || size > this.#room) {
      return undefined;
    }
    this.#ids.set(text, id);
    this.#room -= size;
    return id;
  }
}

/** The reading end of a learned table. It learns entries in any order, and never holds more than its limits. */
export class StringReceiver {
  readonly #maxEntries: number;
  readonly #texts = new Map<number, string>();
  readonly #ids = new Map<string, number>();
  #room: number;

  constructor(limits: TableLimits = {}) {
    this.#maxEntries = entryLimit(limits);
    this.#room = byteLimit(limits);
  }

  read(p: Parser): string {
    if (p.bool()) {
      const text = this.#texts.get(p.index(this.#maxEntries));
      if (text === undefined) {
        throw new DuskError("missing", "the string table was never taught this id");
      }
      return text;
    }
    return p.bool() ? this.#learn(p.index(this.#maxEntries), p.string()) : readUnlisted(p, this.#ids);
  }

  #learn(id: number, text: string): string {
    if (this.#texts.get(id) === text) {
      return text;
    }
    if (this.#texts.has(id)) {
      throw new DuskError("syntax", "the string table has other text for this id");
    }
    const size = encodeUTF8(text).length;
    if (size > this.#room) {
      throw new DuskError("too-large", "the string table has no room for the entry");
    }
    if (this.#ids.has(text)) {
      throw new DuskError("syntax", "the string table has another id for this text");
    }
    this.#texts.set(id, text);
    this.#ids.set(text, id);
    this.#room -= size;
    return text;
  }
}

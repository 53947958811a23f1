import { copyOf, HEADER_SIZE, ID_SIZE, layoutAt, load, Type, uint8At, uint16At } from "./containers.js";
import { DuskError } from "./error.js";
import { Reader } from "./reader.js";
import {
  type EntityUpdate,
  type Item,
  readEntityUpdate,
  readTileMap,
  readTransaction,
  type TileMap,
} from "./records.js";
import { check, endOf, type Limits, MAX_DEPTH } from "./scan.js";

/** One valid message, which never changes. An accessor of another type than the message's throws "wrong-type". */
export class Message {
  readonly #bytes: Uint8Array;
  readonly #start: number;
  readonly #end: number;
  #fields: readonly Message[] | undefined;

  /** Trusts its bytes. A program gets a Message from parse, a StreamReader or a function such as list. */
  constructor(bytes: Uint8Array, start = 0, end: number = bytes.length) {
    this.#bytes = bytes;
    this.#start = start;
    this.#end = end;
  }

  /** The code of its plain container: one of Type, or a custom code. */
  get type(): number {
    return layoutAt(this.#bytes, this.#start).plain;
  }

  get name(): number {
    return uint8At(this.#bytes, this.#start + 1);
  }

  /** The id of an entity variant. */
  get id(): bigint | undefined {
    if (!this.#hasId()) {
      return undefined;
    }
    const at = this.type === Type.list ? this.#end - ID_SIZE : this.#start + HEADER_SIZE;
    return load(this.#bytes, at, ID_SIZE).getBigInt64(0);
  }

  /** Its encoding. This is the message's own memory: don't write to it. */
  get wire(): Uint8Array {
    return this.#bytes.subarray(this.#start, this.#end);
  }

  /** Returns the fields of a list. */
  fields(): readonly Message[] {
    if (this.#fields === undefined) {
      this.#read((r) => r.openList());
      this.#fields = Message.#index(this.#bytes, this.#start).fields();
    }
    return this.#fields;
  }

  /** Returns the first field of a list that has this name. */
  field(name: number): Message | undefined {
    return this.fields().find((field) => field.name === name);
  }

  /** Returns an integer of any width, if a number holds it exactly. */
  asInt(): number {
    return this.#read((r) => r.integer(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER));
  }

  /** Returns an integer of any width. */
  asLong(): bigint {
    return this.#read((r) => r.long());
  }

  /** Returns a float or a double. */
  asFloat(): number {
    return this.#read((r) => (this.type === Type.double ? r.double() : r.float()));
  }

  asString(): string {
    return this.#read((r) => r.string());
  }

  asStrings(): string[] {
    return this.#read((r) => r.strings());
  }

  /** Returns a copy of the content of a bytes message, or of a custom type's payload. */
  asBytes(): Uint8Array {
    const isCustom = layoutAt(this.#bytes, this.#start).word === "custom";
    return copyOf(this.#read((r) => r.borrowPayload(isCustom ? this.type : Type.bytes)));
  }

  asTileMap(): TileMap {
    return this.#read(readTileMap);
  }

  asEntityUpdate(): EntityUpdate {
    return this.#read(readEntityUpdate);
  }

  asTransaction(): Item[] {
    return this.#read(readTransaction);
  }

  #hasId(): boolean {
    return layoutAt(this.#bytes, this.#start).entity === this.#bytes[this.#start];
  }

  #read<T>(read: (r: Reader) => T): T {
    const r = new Reader(this.#bytes, this.#start, MAX_DEPTH);
    r.allowsLoneSurrogates = true;
    if (this.#hasId()) {
      r.expectId();
    }
    try {
      return read(r);
    } catch (error) {
      throw error instanceof DuskError ? new DuskError(error.code, error.detail, [this.name]) : error;
    }
  }

  /**
   * Returns the message at an offset, with its fields found at every depth. A list doesn't carry its size, so finding
   * them a level at a time would pass over the innermost bytes once for each level.
   */
  static #index(bytes: Uint8Array, start: number): Message {
    const { shape, head, tail } = layoutAt(bytes, start);
    if (shape !== "fields") {
      return new Message(bytes, start, shape === "fixed" ? start + head : endOf(bytes, start, 0));
    }
    const fields: Message[] = [];
    let end = start + head;
    for (let left = uint16At(bytes, start + HEADER_SIZE); left > 0; left--) {
      const field = Message.#index(bytes, end);
      fields.push(field);
      end = field.#end;
    }
    const list = new Message(bytes, start, end + tail);
    list.#fields = fields;
    return list;
  }
}

/** Checks that bytes are exactly one message, and returns a copy of it. */
export function parse(bytes: Uint8Array, limits?: Limits): Message {
  check(bytes, limits);
  return new Message(copyOf(bytes));
}

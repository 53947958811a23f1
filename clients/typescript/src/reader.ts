import {
  copyOf,
  HEADER_SIZE,
  ID_SIZE,
  int16At,
  int32At,
  layoutAt,
  layouts,
  load,
  MAX_ITEMS,
  MAX_LONG,
  MAX_STRING_SIZE,
  MAX_STRINGS,
  MAX_ULONG,
  MIN_LONG,
  Type,
  uint8At,
  uint16At,
} from "./containers.js";
import { checkLength, DuskError, outOfRange } from "./error.js";
import { endOf } from "./scan.js";
import { checkSurrogates, decodeASCII, decodeModified, firstInvalid } from "./text.js";

/** The entity variant of a T: the value, and the id of what it is about. */
export interface About<T> {
  id: bigint;
  value: T;
}

/**
 * Reads one container after another, and checks each as it goes. Its errors have no place: whoever made the reader
 * adds that, from `current`, so that reading keeps no path.
 */
export class Reader {
  readonly bytes: Uint8Array;
  pos: number;
  /** Where the message that an error is about starts. */
  current: number;
  /** How many more lists may open inside one another. */
  depthLeft: number;
  /** Whether text may hold half of a surrogate pair, as it may where there is no schema. */
  allowsLoneSurrogates = false;
  /** Where the message starts that is to be read as an entity variant. */
  #variantAt = -1;
  #copy: Uint8Array | undefined;

  constructor(bytes: Uint8Array, start: number, maxDepth: number) {
    this.bytes = bytes;
    this.pos = start;
    this.current = start;
    this.depthLeft = maxDepth;
  }

  /** Returns a copy of the input, for the messages that are kept of it. They share one, however many there are. */
  copy(): Uint8Array {
    this.#copy ??= copyOf(this.bytes);
    return this.#copy;
  }

  /** Passes this many bytes, and returns where they start. */
  take(size: number): number {
    const start = this.pos;
    if (start + size > this.bytes.length) {
      throw new DuskError("truncated", "the input ends inside a message");
    }
    this.pos = start + size;
    return start;
  }

  /** Passes what comes before the body of the next message, and returns its plain code. */
  #header(): number {
    this.current = this.take(HEADER_SIZE);
    const code = uint8At(this.bytes, this.current);
    if (this.current !== this.#variantAt) {
      return code;
    }
    this.#variantAt = -1;
    const layout = layoutAt(this.bytes, this.current);
    this.take(layout.body - HEADER_SIZE);
    return layout.plain;
  }

  /** Passes what comes before the body of the next message, which must be of this type. */
  expect(type: number): void {
    if (this.#header() !== type) {
      throw this.#mismatch(type < 64 ? `${layouts[type]?.word}` : `custom type ${type}`);
    }
  }

  #mismatch(wanted: string): DuskError {
    const code = uint8At(this.bytes, this.current);
    const layout = layouts[code];
    return new DuskError(
      "wrong-type",
      `want ${wanted}, found ${layout?.entity === code ? "entity " : ""}${layout?.word}`,
    );
  }

  /** Says that the next message must be an entity variant, and returns where it starts. Read it, and then its id. */
  expectId(): number {
    const code = this.bytes[this.pos] ?? Type.list;
    if (layouts[code]?.entity !== code) {
      this.current = this.pos;
      throw this.#mismatch("an entity variant");
    }
    this.#variantAt = this.pos;
    return this.pos;
  }

  /** Returns a value that has just been read, with the id of its message. start is what expectId returned. */
  about<T>(start: number, value: T): About<T> {
    const at = layoutAt(this.bytes, start).plain === Type.list ? this.take(ID_SIZE) : start + HEADER_SIZE;
    return { id: load(this.bytes, at, ID_SIZE).getBigInt64(0), value };
  }

  /** Passes the next message, whatever it is. */
  skip(): void {
    this.pos = endOf(this.bytes, this.pos, this.depthLeft);
  }

  /** Enters a list, and returns its count of fields. Read those, and then call closeList. */
  openList(): number {
    this.expect(Type.list);
    if (this.depthLeft < 1) {
      throw new DuskError("too-deep", "too many nested lists");
    }
    this.depthLeft--;
    return this.count(MAX_ITEMS);
  }

  closeList(): void {
    this.depthLeft++;
  }

  /** Returns the name of the next message, or -1 at the end of the input. */
  peekName(): number {
    return this.bytes[this.pos + 1] ?? -1;
  }

  /** Passes the field that starts here if nothing has read it, as happens to all but the first of a name. */
  skipIfUnread(start: number): void {
    if (this.pos === start) {
      this.skip();
    }
  }

  /** Reads the count in a container's head. */
  count(most: number): number {
    const count = uint16At(this.bytes, this.take(2));
    if (count > most) {
      throw new DuskError("bad-count", `the limit is ${most} items`);
    }
    return count;
  }

  notify(): true {
    this.expect(Type.notify);
    return true;
  }

  bool(): boolean {
    return this.integer(0, 1) === 1;
  }

  /** Reads an integer of any width, whose value is from min to max. */
  integer(min: number, max: number): number {
    const type = this.#header();
    const value = type === Type.int ? int32At(this.bytes, this.take(4)) : Number(this.#integerBody(type));
    if (value < min || value > max) {
      throw outOfRange(min, max);
    }
    return value;
  }

  /** Is integer for all of 32 bits. It is the commonest field, and calls nothing, which makes a list of them a tenth faster. */
  int(): number {
    const { bytes, pos } = this;
    const end = pos + 6;
    if (bytes[pos] !== Type.int || end > bytes.length) {
      return this.integer(-0x80000000, 0x7fffffff);
    }
    this.current = pos;
    this.pos = end;
    return (
      ((bytes[pos + 2] as number) << 24) |
      ((bytes[pos + 3] as number) << 16) |
      ((bytes[pos + 4] as number) << 8) |
      (bytes[pos + 5] as number)
    );
  }

  /** Is integer for 64 bits. */
  long(min: bigint = MIN_LONG, max: bigint = MAX_LONG): bigint {
    const value = BigInt(this.#integerBody(this.#header()));
    if (value < min || value > max) {
      throw outOfRange(min, max);
    }
    return value;
  }

  /** Reads all 64 bits of a long as unsigned, or a narrower integer that isn't negative. */
  ulong(min = 0n, max: bigint = MAX_ULONG): bigint {
    const body = this.#integerBody(this.#header());
    const value = typeof body === "bigint" ? BigInt.asUintN(64, body) : BigInt(body);
    if (value < min || value > max) {
      throw outOfRange(min, max);
    }
    return value;
  }

  #integerBody(type: number): number | bigint {
    switch (type) {
      case Type.byte:
        return (uint8At(this.bytes, this.take(1)) << 24) >> 24;
      case Type.short:
        return int16At(this.bytes, this.take(2));
      case Type.int:
        return int32At(this.bytes, this.take(4));
      case Type.long:
        return load(this.bytes, this.take(8), 8).getBigInt64(0);
      default:
        throw this.#mismatch("an integer");
    }
  }

  float(): number {
    this.expect(Type.float);
    return load(this.bytes, this.take(4), 4).getFloat32(0);
  }

  double(): number {
    this.expect(Type.double);
    return load(this.bytes, this.take(8), 8).getFloat64(0);
  }

  string(maxSize: number = MAX_STRING_SIZE): string {
    this.expect(Type.string);
    return this.str(maxSize);
  }

  strings(maxCount: number = MAX_STRINGS, maxSize: number = MAX_STRING_SIZE): string[] {
    this.expect(Type.strings);
    const count = this.count(MAX_STRINGS);
    checkLength(count, maxCount);
    const all: string[] = [];
    while (all.length < count) {
      all.push(this.str(maxSize));
    }
    return all;
  }

  /** Reads a length and modified UTF-8, inside a body. */
  str(maxSize: number = MAX_STRING_SIZE): string {
    const size = uint16At(this.bytes, this.take(2));
    const start = this.take(size);
    const text = decodeASCII(this.bytes, start, this.pos) ?? this.#otherText(start);
    checkLength(size, maxSize);
    return text;
  }

  #otherText(start: number): string {
    if (firstInvalid(this.bytes, start, this.pos) >= 0) {
      throw new DuskError("bad-string", "not modified UTF-8");
    }
    const text = decodeModified(this.bytes, start, this.pos);
    if (!this.allowsLoneSurrogates) {
      checkSurrogates(text);
    }
    return text;
  }

  /** Reads a bytes message or a custom type, and returns a view of the input. */
  borrowPayload(type: number): Uint8Array {
    this.expect(type);
    let start = this.pos;
    this.pos = endOf(this.bytes, this.current, 0);
    while (uint8At(this.bytes, start) >= 0x80) {
      start++;
    }
    return this.bytes.subarray(start + 1, this.pos);
  }
}

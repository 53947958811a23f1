import {
  HEADER_SIZE,
  ID_SIZE,
  layoutAt,
  MAX_ITEMS,
  MAX_LONG,
  MAX_STRING_SIZE,
  MAX_STRINGS,
  MAX_ULONG,
  MIN_LONG,
  Type,
  uint8At,
} from "./containers.js";
import { checkBigInt, checkInteger, checkLength, DuskError, doubleIn, floatIn } from "./error.js";
import { MAX_DEPTH, MAX_SIZE } from "./scan.js";
import { checkSurrogates, encodeModified } from "./text.js";

/** Small messages share buffers of this size, since making one costs more than encoding them. */
const POOL_SIZE = 32768;

/** Writes one container after another, into a buffer of which each finished message keeps its part for good. */
export class Writer {
  bytes: Uint8Array<ArrayBuffer> = new Uint8Array(POOL_SIZE);
  view: DataView = new DataView(this.bytes.buffer);
  /** The name of the message that an error is about. */
  current = 0;
  /** Whether text may hold half of a surrogate pair, as it may where there is no schema. */
  allowsLoneSurrogates = false;
  #buffer: ArrayBuffer = this.bytes.buffer;
  #start = 0;
  #pos = 0;
  /** Where each open list starts, counted from the start of the message. */
  readonly #open: number[] = [];

  /** The bytes of the message so far. */
  get size(): number {
    return this.#pos - this.#start;
  }

  /** Adds this many bytes to the message, and returns where they start. It may replace bytes and view. */
  reserve(size: number): number {
    if (this.#pos + size > this.bytes.length) {
      this.#grow(size);
    }
    const at = this.#pos;
    this.#pos = at + size;
    return at;
  }

  #grow(more: number): void {
    const message = this.bytes.subarray(this.#start, this.#pos);
    if (message.length + more > MAX_SIZE) {
      throw new DuskError("too-large", "a message is smaller than 2 GiB");
    }
    this.#buffer = new ArrayBuffer(Math.max(POOL_SIZE, 2 * message.length + more));
    this.bytes = new Uint8Array(this.#buffer);
    this.view = new DataView(this.#buffer);
    this.bytes.set(message);
    this.#start = 0;
    this.#pos = message.length;
  }

  /** Returns the message, and starts the next. */
  finish(): Uint8Array<ArrayBuffer> {
    const message = new Uint8Array(this.#buffer, this.#start, this.size);
    this.#start = this.#pos;
    return message;
  }

  /** Returns the names of the open lists, and that of the current message. */
  path(): number[] {
    return [...this.#open.map((at) => uint8At(this.bytes, this.#start + at + 1)), this.current];
  }

  /** Writes a header, and returns where a body of this size starts. */
  header(type: number, name: number, size: number): number {
    this.current = name;
    const at = this.reserve(HEADER_SIZE + size);
    this.view.setUint16(at, (type << 8) | name);
    return at + HEADER_SIZE;
  }

  /** Says which message the checks that follow are about, before it is written. */
  at(name: number): void {
    this.current = name;
  }

  raw(bytes: Uint8Array): void {
    const at = this.reserve(bytes.length);
    this.bytes.set(bytes, at);
  }

  /** Turns the last message into its entity variant, or changes its id. from is what size was before it. */
  setId(from: number, id: bigint): void {
    const code = uint8At(this.bytes, this.#start + from);
    const { entity, plain, word } = layoutAt(this.bytes, this.#start + from);
    this.current = uint8At(this.bytes, this.#start + from + 1);
    checkBigInt(id, MIN_LONG, MAX_LONG);
    if (entity === undefined) {
      throw new DuskError("wrong-type", `this ${word} has no entity variant`);
    }
    if (code !== entity) {
      this.reserve(ID_SIZE);
    }
    const start = this.#start + from;
    const idAt = plain === Type.list ? this.#pos - ID_SIZE : start + HEADER_SIZE;
    if (code !== entity) {
      this.bytes.copyWithin(idAt + ID_SIZE, idAt, this.#pos - ID_SIZE);
    }
    this.bytes[start] = entity;
    this.view.setBigInt64(idAt, id);
    if (plain === Type.entityUpdate) {
      this.view.setBigInt64(idAt + ID_SIZE, id);
    }
  }

  /** Starts a list. Write its fields, and then call closeList. */
  openList(name: number): void {
    const from = this.size;
    this.header(Type.list, name, 2);
    if (this.#open.length === MAX_DEPTH) {
      throw new DuskError("too-deep", `at most ${MAX_DEPTH} lists can nest; does the value hold itself?`);
    }
    this.#open.push(from);
  }

  closeList(count: number): void {
    const start = this.#start + (this.#open.pop() ?? 0);
    this.current = uint8At(this.bytes, start + 1);
    this.setCount(start + HEADER_SIZE, count, MAX_ITEMS);
  }

  /** Fills in the count in a container's head. */
  setCount(at: number, count: number, most: number): void {
    if (count > most) {
      throw new DuskError("bad-count", `${count} items; the limit is ${most}`);
    }
    this.view.setUint16(at, count);
  }

  notify(name: number): void {
    this.header(Type.notify, name, 0);
  }

  bool(name: number, value: boolean): void {
    this.byte(name, Number(value), 0, 1);
  }

  byte(name: number, value: number, min = -0x80, max = 0x7f): void {
    const at = this.header(Type.byte, name, 1);
    checkInteger(value, min, max);
    this.view.setInt8(at, value);
  }

  short(name: number, value: number, min = -0x8000, max = 0x7fff): void {
    const at = this.header(Type.short, name, 2);
    checkInteger(value, min, max);
    this.view.setInt16(at, value);
  }

  int(name: number, value: number, min = -0x80000000, max = 0x7fffffff): void {
    const at = this.header(Type.int, name, 4);
    checkInteger(value, min, max);
    this.view.setInt32(at, value);
  }

  /** Writes an unsigned 32-bit number, which travels in a long. */
  uint(name: number, value: number, min = 0, max = 0xffffffff): void {
    const at = this.header(Type.long, name, 8);
    checkInteger(value, min, max);
    this.view.setUint32(at, 0);
    this.view.setUint32(at + 4, value);
  }

  long(name: number, value: bigint, min: bigint = MIN_LONG, max: bigint = MAX_LONG): void {
    const at = this.header(Type.long, name, 8);
    checkBigInt(value, min, max);
    this.view.setBigInt64(at, value);
  }

  ulong(name: number, value: bigint, min = 0n, max: bigint = MAX_ULONG): void {
    this.long(name, value, min, max);
  }

  /** Writes a float, which must be from low to high if both are given. */
  float(name: number, value: number, low?: number, high?: number): void {
    const at = this.header(Type.float, name, 4);
    this.view.setFloat32(at, low === undefined || high === undefined ? value : floatIn(value, low, high));
  }

  double(name: number, value: number, low?: number, high?: number): void {
    const at = this.header(Type.double, name, 8);
    this.view.setFloat64(at, low === undefined || high === undefined ? value : doubleIn(value, low, high));
  }

  string(name: number, text: string, maxSize: number = MAX_STRING_SIZE): void {
    this.header(Type.string, name, 0);
    this.str(text, maxSize);
  }

  strings(name: number, all: readonly string[], maxCount: number = MAX_SIZE, maxSize: number = MAX_STRING_SIZE): void {
    this.setCount(this.header(Type.strings, name, 2), all.length, MAX_STRINGS);
    checkLength(all.length, maxCount);
    for (const text of all) {
      this.str(text, maxSize);
    }
  }

  /** Writes a length and modified UTF-8, inside a body. */
  str(text: string, maxSize: number = MAX_STRING_SIZE): void {
    if (typeof text !== "string") {
      throw new DuskError("wrong-type", "want a string");
    }
    checkStringSize(text.length);
    const at = this.reserve(2 + 3 * text.length);
    this.#pos = encodeModified(this.bytes, at + 2, text);
    const size = this.#pos - at - 2;
    if (size !== text.length && !this.allowsLoneSurrogates) {
      checkSurrogates(text);
    }
    checkStringSize(size);
    checkLength(size, maxSize);
    this.view.setUint16(at, size);
  }

  /** Starts a bytes message or a custom type, and returns where its payload of this size goes. */
  reservePayload(type: number, name: number, size: number): number {
    this.header(type, name, 0);
    let rest = size;
    do {
      const at = this.reserve(1);
      this.bytes[at] = rest < 0x80 ? rest : rest | 0x80;
      rest >>>= 7;
    } while (rest > 0);
    return this.reserve(size);
  }

  payload(type: number, name: number, payload: Uint8Array): void {
    const at = this.reservePayload(type, name, payload.length);
    this.bytes.set(payload, at);
  }
}

function checkStringSize(size: number): void {
  if (size > MAX_STRING_SIZE) {
    throw new DuskError("too-large", `a string takes at most ${MAX_STRING_SIZE} bytes`);
  }
}

/** The writer that nobody is using. A call from inside another, or after one that failed, makes its own. */
let idle: Writer | undefined;

/** Returns the message that write makes of a value, or throws its error with the path. */
export function encode<T>(value: T, write: (w: Writer, value: T) => void): Uint8Array<ArrayBuffer> {
  // A buffer has no bytes left once its owner has transferred it to a worker.
  const w = idle === undefined || idle.bytes.length === 0 ? new Writer() : idle;
  idle = undefined;
  w.allowsLoneSurrogates = false;
  try {
    write(w, value);
  } catch (error) {
    throw error instanceof DuskError
      ? new DuskError(error.code, error.detail, [...w.path(), ...error.path.slice(1)])
      : error;
  }
  // A buffer that has grown for a large message would be kept alive by each small one after it.
  idle = w.bytes.length <= 4 * POOL_SIZE ? w : undefined;
  return w.finish();
}

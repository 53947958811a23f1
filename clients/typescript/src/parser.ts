import { bitLength, fromSteps, type Tail, topStep, unzigzag } from "./bits.js";
import { MAX_LONG, MAX_ULONG, MIN_LONG, scratch, uint8At } from "./containers.js";
import { checkInteger, checkLength, DuskError, outOfRange } from "./error.js";
import { type Quat, unpackQuat } from "./quat.js";
import { MAX_SIZE } from "./scan.js";
import { decodeUTF8 } from "./text.js";

function within<T extends number | bigint>(value: T, min: T, max: T): T {
  if (value < min || value > max) {
    throw outOfRange(min, max);
  }
  return value;
}

/** Reads what a Composer wrote, by the methods of the same names. It borrows the payload, and returns copies. */
export class Parser {
  readonly #payload: Uint8Array;
  readonly #end: number;
  #pos = 0;

  constructor(payload: Uint8Array) {
    const last = payload[payload.length - 1] ?? 0;
    if (last === 0) {
      throw new DuskError("syntax", "the payload has no end mark");
    }
    this.#payload = payload;
    this.#end = 8 * payload.length - bitLength(last & -last);
  }

  /** The bits that are left. */
  get length(): number {
    return this.#end - this.#pos;
  }

  get atEnd(): boolean {
    return this.#pos === this.#end;
  }

  /** Throws if any bits are left. */
  close(): void {
    if (!this.atEnd) {
      throw new DuskError("trailing", `${this.length} bits after the last value`);
    }
  }

  #need(bits: number): void {
    if (bits > this.length) {
      throw new DuskError("truncated", `the payload ends inside the value at bit ${this.#pos}`);
    }
  }

  bool(): boolean {
    return this.bits(1) === 1;
  }

  /** Reads up to 53 bits. */
  bits(width: number): number {
    checkInteger(width, 0, 53);
    this.#need(width);
    let value = 0;
    for (let left = width; left > 0; ) {
      const unread = 8 - (this.#pos & 7);
      const count = Math.min(unread, left);
      const byte = uint8At(this.#payload, Math.floor(this.#pos / 8));
      value = value * (1 << count) + ((byte >> (unread - count)) & ((1 << count) - 1));
      left -= count;
      this.#pos += count;
    }
    return value;
  }

  /** Reads up to 64 bits. */
  bigBits(width: number): bigint {
    checkInteger(width, 0, 64);
    if (width <= 53) {
      return BigInt(this.bits(width));
    }
    return (BigInt(this.bits(width - 32)) << 32n) | BigInt(this.bits(32));
  }

  signedBits(width: number): bigint {
    return BigInt.asIntN(width, this.bigBits(width));
  }

  index(size: number): number {
    return this.intIn(0, size - 1);
  }

  intIn(min: number, max: number): number {
    return within(min + this.bits(bitLength(max - min)), min, max);
  }

  bigIntIn(min: bigint, max: bigint): bigint {
    return within(min + this.bigBits(bitLength(max - min)), min, max);
  }

  uvarint(min = 0n, max: bigint = MAX_ULONG): bigint {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      const digit = this.bits(8);
      if (shift === 63n && digit > 1) {
        throw new DuskError("out-of-range", "the varint has more than 64 bits");
      }
      if (digit === 0 && shift > 0n) {
        throw new DuskError("syntax", "the varint is not in its shortest form");
      }
      value |= BigInt(digit & 0x7f) << shift;
      if (digit < 0x80) {
        return within(value, min, max);
      }
    }
  }

  /** Is uvarint for a count. */
  uvarintUpTo(max: number): number {
    return within(Number(this.uvarint()), 0, max);
  }

  varint(min: bigint = MIN_LONG, max: bigint = MAX_LONG): bigint {
    return within(unzigzag(this.uvarint()), min, max);
  }

  small(): bigint {
    let zeros = 0;
    while (!this.bool()) {
      zeros++;
      if (zeros > 64) {
        throw outOfRange(0n, MAX_ULONG);
      }
    }
    return within((1n << BigInt(zeros)) + this.bigBits(zeros) - 1n, 0n, MAX_ULONG);
  }

  /** Is small for a count. */
  smallUpTo(max: number): number {
    return within(Number(this.small()), 0, max);
  }

  signedSmall(): bigint {
    return unzigzag(this.small());
  }

  float32(): number {
    scratch.setUint32(0, this.bits(32));
    return scratch.getFloat32(0);
  }

  float64(): number {
    scratch.setUint32(0, this.bits(32));
    scratch.setUint32(4, this.bits(32));
    return scratch.getFloat64(0);
  }

  floatIn(low: number, high: number, step: number): number {
    return fromSteps(this.intIn(0, topStep(low, high, step)), low, high, step);
  }

  float32In(low: number, high: number, step: number): number {
    const value = Math.fround(this.floatIn(low, high, step));
    if (!Number.isFinite(value)) {
      throw new DuskError("out-of-range", "the number doesn't fit in a float");
    }
    return value;
  }

  quat(): Quat {
    return unpackQuat(this.bits(32));
  }

  raw(length: number): Uint8Array {
    this.#need(8 * length);
    return new Uint8Array(length).map(() => this.bits(8));
  }

  bytes(max: number = MAX_SIZE): Uint8Array {
    const bytes = this.raw(Number(this.uvarint()));
    checkLength(bytes.length, max);
    return bytes;
  }

  string(max: number = MAX_SIZE): string {
    return decodeUTF8(this.bytes(max));
  }

  /** Reads all the bits that are left, if there are any. */
  rest(): Tail | undefined {
    const length = this.length;
    if (length === 0) {
      return undefined;
    }
    const bytes = new Uint8Array(Math.ceil(length / 8)).map(() => {
      const count = Math.min(8, this.length);
      return this.bits(count) << (8 - count);
    });
    return { bytes, length };
  }
}

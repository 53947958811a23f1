import { bitLength, type Tail, topStep, toSteps, zigzag } from "./bits.js";
import { MAX_LONG, MAX_ULONG, MIN_LONG, scratch, uint8At } from "./containers.js";
import { checkBigInt, checkExact, checkInteger, checkLength, doubleIn } from "./error.js";
import { packQuat, type Quat } from "./quat.js";
import { MAX_SIZE } from "./scan.js";
import { encodeUTF8 } from "./text.js";

/** Returns a number or a bigint as a bigint, if it is whole and from min to max. */
function widen(value: number | bigint, min: bigint, max: bigint): bigint {
  if (typeof value === "number") {
    checkInteger(value, Number(min), Number(max));
  }
  const wide = BigInt(value);
  checkBigInt(wide, min, max);
  return wide;
}

/** Writes a packed payload: values one after another, with no tags. After an error, start again with a new one. */
export class Composer {
  #bytes: Uint8Array = new Uint8Array(64);
  #length = 0;

  /** The bits so far. */
  get length(): number {
    return this.#length;
  }

  /** Returns the bits so far, with the end mark. */
  payload(): Uint8Array {
    const last = Math.floor(this.#length / 8);
    const payload = this.#bytes.slice(0, last + 1);
    payload[last] = uint8At(payload, last) | (0x80 >> (this.#length & 7));
    return payload;
  }

  /** Writes the lowest bits of a number, up to 32. */
  #put(value: number, width: number): this {
    if (this.#length + width >= 8 * this.#bytes.length) {
      const larger = new Uint8Array(2 * this.#bytes.length);
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    for (let left = width; left > 0; ) {
      const at = Math.floor(this.#length / 8);
      const free = 8 - (this.#length & 7);
      const count = Math.min(free, left);
      left -= count;
      this.#bytes[at] = uint8At(this.#bytes, at) | (((value >>> left) & ((1 << count) - 1)) << (free - count));
      this.#length += count;
    }
    return this;
  }

  #putWide(value: bigint, width: number): this {
    if (width > 32) {
      this.#putWide(value >> 32n, width - 32);
    }
    return this.#put(Number(BigInt.asUintN(32, value)), Math.min(width, 32));
  }

  bool(value: boolean): this {
    return this.#put(value ? 1 : 0, 1);
  }

  /** Writes a number that isn't negative, in up to 64 bits. */
  bits(value: number | bigint, width: number): this {
    checkInteger(width, 0, 64);
    if (typeof value === "number" && width <= 32) {
      checkInteger(value, 0, 2 ** width - 1);
      return this.#put(value, width);
    }
    return this.#putWide(widen(value, 0n, (1n << BigInt(width)) - 1n), width);
  }

  /** Writes a number in two's complement, in 1 to 64 bits. */
  signedBits(value: number | bigint, width: number): this {
    checkInteger(width, 1, 64);
    const half = 1n << BigInt(width - 1);
    return this.#putWide(widen(value, -half, half - 1n), width);
  }

  /** Writes a number below size, in the fewest bits that hold any such. */
  index(value: number, size: number): this {
    return this.intIn(value, 0, size - 1);
  }

  /** Writes an integer as its distance from min. */
  intIn(value: number, min: number, max: number): this {
    checkInteger(value, min, max);
    return this.bits(value - min, bitLength(max - min));
  }

  bigIntIn(value: bigint, min: bigint, max: bigint): this {
    checkBigInt(value, min, max);
    return this.bits(value - min, bitLength(max - min));
  }

  /** Writes a number that isn't negative, in 8 bits for each 7 that it needs. */
  uvarint(value: number | bigint, min = 0n, max: bigint = MAX_ULONG): this {
    let rest = widen(value, min, max);
    while (rest >= 0x80n) {
      this.#put(0x80 | Number(rest & 0x7fn), 8);
      rest >>= 7n;
    }
    return this.#put(Number(rest), 8);
  }

  varint(value: number | bigint, min: bigint = MIN_LONG, max: bigint = MAX_LONG): this {
    return this.uvarint(zigzag(widen(value, min, max)));
  }

  /** Writes a number that isn't negative and is usually tiny: 0 takes one bit, and up to 6 take five. */
  small(value: number | bigint): this {
    const next = widen(value, 0n, MAX_ULONG) + 1n;
    return this.#putWide(next, 2 * bitLength(next) - 1);
  }

  signedSmall(value: number | bigint): this {
    return this.small(zigzag(widen(value, MIN_LONG, MAX_LONG)));
  }

  float32(value: number): this {
    scratch.setFloat32(0, value);
    return this.#put(scratch.getUint32(0), 32);
  }

  float64(value: number): this {
    scratch.setFloat64(0, value);
    return this.#put(scratch.getUint32(0), 32).#put(scratch.getUint32(4), 32);
  }

  /** Writes a number as its distance from low, to the nearest step. */
  floatIn(value: number, low: number, high: number, step: number): this {
    const top = topStep(low, high, step);
    return this.intIn(toSteps(doubleIn(value, low, high), low, step), 0, top);
  }

  /** Is floatIn for a 32-bit float. The one nearest to a bound counts as that bound. */
  float32In(value: number, low: number, high: number, step: number): this {
    const rounded = Math.fround(value);
    const bound = [low, high].find((bound) => Number.isFinite(rounded) && Math.fround(bound) === rounded);
    return this.floatIn(bound ?? rounded, low, high, step);
  }

  quat(value: Quat): this {
    return this.#put(packQuat(value), 32);
  }

  /** Writes bytes with no length, which the reader must know. */
  raw(bytes: Uint8Array, length: number = bytes.length): this {
    checkExact(bytes, length);
    for (const byte of bytes) {
      this.#put(byte, 8);
    }
    return this;
  }

  bytes(bytes: Uint8Array, max: number = MAX_SIZE): this {
    checkLength(bytes.length, max);
    return this.uvarint(bytes.length).raw(bytes);
  }

  /** Writes text as standard UTF-8, of up to max bytes. */
  string(text: string, max: number = MAX_SIZE): this {
    return this.bytes(encodeUTF8(text), max);
  }

  /** Writes the bits that Parser.rest kept, if there are any. */
  tail(tail: Tail | undefined): this {
    if (tail === undefined) {
      return this;
    }
    const whole = Math.floor(tail.length / 8);
    const more = tail.length & 7;
    return this.raw(tail.bytes.subarray(0, whole)).#put((tail.bytes[whole] ?? 0) >> (8 - more), more);
  }
}

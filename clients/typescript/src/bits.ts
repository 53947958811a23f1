// The arithmetic that both ends of a packed payload share.

import { DuskError } from "./error.js";

/** The bits after the last field that a reader knows, which it keeps to send on. */
export interface Tail {
  /** From the most significant bit of the first byte on. */
  readonly bytes: Uint8Array;
  readonly length: number;
}

/** Returns the fewest bits that hold a number that isn't negative. */
export function bitLength(value: number | bigint): number {
  return value <= 0xffffffff ? 32 - Math.clz32(Number(value)) : value.toString(2).length;
}

/** Returns the distance of a value from low, in steps, to the nearest. */
export function toSteps(value: number, low: number, step: number): number {
  // Count half steps and round those up: adding 0.5 to a float could itself round.
  return Math.floor((Math.trunc(((value - low) / step) * 2) + 1) / 2);
}

/** Is the inverse of toSteps, but never above high. */
export function fromSteps(steps: number, low: number, high: number, step: number): number {
  return Math.min(low + steps * step, high);
}

/** Returns the steps of a range's highest value. It throws for a range that a double can't count through. */
export function topStep(low: number, high: number, step: number): number {
  const countable = Math.max(Math.abs(low), Math.abs(high)) / step <= 2 ** 48;
  if (!(step > 0 && Number.isFinite(step) && low <= high && Number.isFinite(high - low) && countable)) {
    throw new DuskError("out-of-range", "a range has finite bounds in order, and a step of at least 2^-48 of them");
  }
  return toSteps(high, low, step);
}

/** Returns the place of a number in 0, -1, 1, -2, … */
export function zigzag(value: bigint): bigint {
  return (value << 1n) ^ (value >> 63n);
}

export function unzigzag(place: bigint): bigint {
  return (place >> 1n) ^ -(place & 1n);
}

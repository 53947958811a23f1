// Repeated numbers and vectors, which travel big-endian in a bytes container.

import { Type } from "./containers.js";
import { checkBigInt, checkInteger, checkLength, DuskError, doubleIn, floatIn } from "./error.js";
import { readFixed } from "./fields.js";
import type { Quat, Vec2, Vec3 } from "./quat.js";
import type { Reader } from "./reader.js";
import { MAX_SIZE } from "./scan.js";
import type { Writer } from "./writer.js";

/** How one number lies in an array. Both methods check its range. */
export interface Element<T> {
  readonly size: number;
  get(view: DataView, at: number): T;
  set(view: DataView, at: number, value: T): void;
}

/** Returns the element for an integer of up to 32 bits. Its word is that of DataView's methods. */
export function integerElement(word: `${"Int" | "Uint"}${8 | 16 | 32}`, min: number, max: number): Element<number> {
  const get = `get${word}` as const;
  const set = `set${word}` as const;
  return {
    size: Number(word.replace(/\D+/, "")) / 8,
    get(view, at) {
      const value = view[get](at);
      checkInteger(value, min, max);
      return value;
    },
    set(view, at, value) {
      checkInteger(value, min, max);
      view[set](at, value);
    },
  };
}

/** Returns the element for a 64-bit integer, which is unsigned if min is not negative. */
export function longElement(min: bigint, max: bigint): Element<bigint> {
  return {
    size: 8,
    get(view, at) {
      const value = min < 0n ? view.getBigInt64(at) : view.getBigUint64(at);
      checkBigInt(value, min, max);
      return value;
    },
    set(view, at, value) {
      checkBigInt(value, min, max);
      view.setBigInt64(at, value);
    },
  };
}

type Range = readonly [low: number, high: number];

export function floatElement(range?: Range): Element<number> {
  const checked = (value: number): number => (range === undefined ? value : floatIn(value, ...range));
  return {
    size: 4,
    get: (view, at) => checked(view.getFloat32(at)),
    set: (view, at, value) => view.setFloat32(at, checked(value)),
  };
}

export function doubleElement(range?: Range): Element<number> {
  const checked = (value: number): number => (range === undefined ? value : doubleIn(value, ...range));
  return {
    size: 8,
    get: (view, at) => checked(view.getFloat64(at)),
    set: (view, at, value) => view.setFloat64(at, checked(value)),
  };
}

function elementsOf<T>(bytes: Uint8Array, element: Element<T>): T[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const all: T[] = [];
  for (let at = 0; at < bytes.length; at += element.size) {
    all.push(element.get(view, at));
  }
  return all;
}

export function readArray<T>(r: Reader, element: Element<T>, max: number = MAX_SIZE): T[] {
  const bytes = r.borrowPayload(Type.bytes);
  if (bytes.length % element.size !== 0) {
    throw new DuskError("bad-count", `${bytes.length} bytes are not a whole number of ${element.size}-byte values`);
  }
  checkLength(bytes.length / element.size, max);
  return elementsOf(bytes, element);
}

export function writeArray<T>(
  w: Writer,
  name: number,
  all: readonly T[],
  element: Element<T>,
  max: number = MAX_SIZE,
): void {
  let at = w.reservePayload(Type.bytes, name, all.length * element.size);
  checkLength(all.length, max);
  for (const value of all) {
    element.set(w.view, at, value);
    at += element.size;
  }
}

function readFloats(r: Reader, count: number, range?: Range): number[] {
  return elementsOf(readFixed(r, 4 * count), floatElement(range));
}

export function readVec2(r: Reader, range?: Range): Vec2 {
  const [x = 0, y = 0] = readFloats(r, 2, range);
  return { x, y };
}

export function readVec3(r: Reader, range?: Range): Vec3 {
  const [x = 0, y = 0, z = 0] = readFloats(r, 3, range);
  return { x, y, z };
}

export function readQuat(r: Reader): Quat {
  const [x = 0, y = 0, z = 0, w = 0] = readFloats(r, 4);
  return { x, y, z, w };
}

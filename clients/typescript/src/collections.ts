// Arrays and maps that travel as lists. Each function is given another that reads or writes one element.

import { MAX_ITEMS } from "./containers.js";
import { checkInteger, checkLength, DuskError } from "./error.js";
import type { Reader } from "./reader.js";
import { MAX_SIZE } from "./scan.js";
import type { Writer } from "./writer.js";

const KEY = 0;
const VALUE = 1;

type Write<T> = (name: number, value: T) => void;

function openWithin(w: Writer, name: number, length: number, max: number): void {
  w.at(name);
  checkLength(length, max);
  w.openList(name);
}

export function readRepeated<T>(r: Reader, element: () => T, max: number = MAX_ITEMS): T[] {
  const count = r.openList();
  checkLength(count, max);
  const all: T[] = [];
  while (all.length < count) {
    all.push(element());
  }
  r.closeList();
  return all;
}

export function writeRepeated<T>(
  w: Writer,
  name: number,
  all: readonly T[],
  element: Write<T>,
  max: number = MAX_SIZE,
): void {
  openWithin(w, name, all.length, max);
  for (const value of all) {
    element(0, value);
  }
  w.closeList(all.length);
}

/** Reads a list into a map from its names. The first of a name counts. */
export function readIndexed<T>(r: Reader, element: () => T, max: number = MAX_ITEMS): Map<number, T> {
  const start = r.pos;
  const all = new Map<number, T>();
  for (let left = r.openList(); left > 0; left--) {
    const name = r.peekName();
    if (all.has(name)) {
      r.skip();
      continue;
    }
    r.current = start;
    checkLength(all.size + 1, max);
    all.set(name, element());
  }
  r.closeList();
  return all;
}

export function writeIndexed<T>(
  w: Writer,
  name: number,
  all: ReadonlyMap<number, T>,
  element: Write<T>,
  max: number = MAX_SIZE,
): void {
  w.at(name);
  for (const index of all.keys()) {
    checkInteger(index, 0, 255);
  }
  openWithin(w, name, all.size, max);
  for (const [index, value] of sorted(all)) {
    element(index, value);
  }
  w.closeList(all.size);
}

/** A key of fixed bytes is a string of lower-case hex, which a Map can compare. */
type Key = number | bigint | string;

/** Orders numbers by value, and strings by code point, which isn't JavaScript's own order. */
function compare(a: Key, b: Key): number {
  if (typeof a !== "string" || typeof b !== "string") {
    return Number(a > b) - Number(a < b);
  }
  let i = 0;
  while (i < a.length && a[i] === b[i]) {
    i++;
  }
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

function sorted<K extends Key, V>(all: ReadonlyMap<K, V>): [K, V][] {
  return [...all].sort(([a], [b]) => compare(a, b));
}

function expectName(r: Reader, name: number): void {
  if (r.peekName() !== name) {
    r.current = r.pos;
    throw new DuskError("wrong-type", `want a message named ${name}`);
  }
}

/** Reads keys and values by turns. The keys must rise, so that a map has one encoding. */
export function readMap<K extends Key, V>(r: Reader, key: () => K, value: () => V, max: number = MAX_ITEMS): Map<K, V> {
  const start = r.pos;
  const count = r.openList();
  checkLength(Math.floor(count / 2), max);
  const all = new Map<K, V>();
  let last: K | undefined;
  for (let left = count; left > 0; left -= 2) {
    expectName(r, KEY);
    const next = key();
    if (last !== undefined && compare(last, next) >= 0) {
      throw new DuskError("syntax", "the keys of a map must ascend, and not repeat");
    }
    if (left === 1) {
      r.current = start;
      throw new DuskError("bad-count", "the last key of the map has no value");
    }
    expectName(r, VALUE);
    all.set(next, value());
    last = next;
  }
  r.closeList();
  return all;
}

export function writeMap<K extends Key, V>(
  w: Writer,
  name: number,
  all: ReadonlyMap<K, V>,
  writeKey: Write<K>,
  writeValue: Write<V>,
  max: number = MAX_SIZE,
): void {
  openWithin(w, name, all.size, max);
  for (const [key, value] of sorted(all)) {
    writeKey(KEY, key);
    writeValue(VALUE, value);
  }
  w.closeList(2 * all.size);
}

// What generated code needs for the fields of a list, beyond a Reader and a Writer.

import type { Tail } from "./bits.js";
import { Composer } from "./composer.js";
import { copyOf, Type } from "./containers.js";
import { checkExact, checkLength, DuskError } from "./error.js";
import { Message } from "./message.js";
import { Parser } from "./parser.js";
import type { Reader } from "./reader.js";
import { MAX_SIZE } from "./scan.js";
import { fromHex } from "./text.js";
import type { Writer } from "./writer.js";

/** Reads a field that the schema doesn't have, and adds it to those that are kept. */
export function keep(r: Reader, kept: Message[] = []): Message[] {
  const start = r.pos;
  r.skip();
  kept.push(new Message(r.copy(), start, r.pos));
  return kept;
}

/** Writes the fields that were kept, and returns how many they are. */
export function writeKept(w: Writer, kept: readonly Message[] | undefined): number {
  if (kept === undefined) {
    return 0;
  }
  for (const field of kept) {
    w.raw(field.wire);
  }
  return kept.length;
}

/** Returns what a oneof holds so far, when the next field is its member of this case. Any other member is an error. */
export function sameCase<T extends { case: string }>(r: Reader, held: T | undefined, next: string): T | undefined {
  if (held !== undefined && held.case !== next) {
    r.current = r.pos;
    throw new DuskError("bad-count", `only one of ${held.case} and ${next} may be there`);
  }
  return held;
}

/** Throws if a oneof holds none of its cases, which would otherwise be dropped in silence. */
export function checkCase(w: Writer, name: number, held: { case: string } | undefined, cases: readonly string[]): void {
  if (held !== undefined && !cases.includes(held.case)) {
    w.at(name);
    throw new DuskError("wrong-type", `want one of the cases ${cases.join(", ")}`);
  }
}

/** Writes an entity variant, given a function that writes its plain message. */
export function writeAbout<T extends { id: bigint }>(w: Writer, about: T, write: (about: T) => void): void {
  const from = w.size;
  write(about);
  w.setId(from, about.id);
}

/** Is Number, whose name a schema's enum may have taken. */
export function toNumber(value: bigint): number {
  return Number(value);
}

export function readBytes(r: Reader, max: number = MAX_SIZE): Uint8Array {
  const bytes = r.borrowPayload(Type.bytes);
  checkLength(bytes.length, max);
  return copyOf(bytes);
}

export function writeBytes(w: Writer, name: number, bytes: Uint8Array, max: number = MAX_SIZE): void {
  w.payload(Type.bytes, name, bytes);
  checkLength(bytes.length, max);
}

export function readFixed(r: Reader, length: number): Uint8Array {
  const bytes = readBytes(r);
  checkExact(bytes, length);
  return bytes;
}

export function writeFixed(w: Writer, name: number, bytes: Uint8Array, length: number): void {
  writeBytes(w, name, bytes);
  checkExact(bytes, length);
}

export function readPacked<T>(r: Reader, type: number, parse: (p: Parser, outermost: boolean) => T): T {
  return parse(new Parser(r.borrowPayload(type)), true);
}

export function writePacked<T extends { $unknown?: Tail | undefined }>(
  w: Writer,
  name: number,
  type: number,
  value: T,
  compose: (c: Composer, value: T) => void,
): void {
  const c = new Composer();
  w.at(name);
  compose(c, value);
  w.payload(type, name, c.tail(value.$unknown).payload());
}

/** Reads a repeated field of a packed type. */
export function parseRepeated<T>(p: Parser, max: number, element: () => T): T[] {
  const count = p.intIn(0, max);
  const all: T[] = [];
  while (all.length < count) {
    all.push(element());
  }
  return all;
}

export function composeCount(c: Composer, count: number, max: number): void {
  checkLength(count, max);
  c.intIn(count, 0, max);
}

/** Writes a map's key of fixed bytes. Upper-case hex is refused, since the same bytes could then be two keys. */
export function writeHexKey(w: Writer, name: number, hex: string, length: number): void {
  w.at(name);
  if (hex !== hex.toLowerCase()) {
    throw new DuskError("syntax", "want lower-case hex");
  }
  writeFixed(w, name, fromHex(hex), length);
}

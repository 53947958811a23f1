// The bits of cells, selections and patches, as docs/wire/replication.md has them.

import type { Composer } from "../composer.js";
import { checkLength, outOfRange } from "../error.js";
import { type Cell, type CellValue, Form, type KindField, type KindType } from "../kind.js";
import type { Parser } from "../parser.js";
import { unpackQuat } from "../quat.js";
import type { StringReceiver } from "../tables.js";
import { encodeUTF8 } from "../text.js";

export type Kind = KindType<unknown>;

/** An entity's cells at one moment. It is never changed. */
export type State = readonly CellValue[];

/** Whole fields of an entity, by their indices in rising order, and a state that has their values. */
export interface Patch {
  readonly fields: readonly number[];
  readonly state: State;
}

export function defaultsOf(kind: Kind): CellValue[] {
  return kind.cells.map((cell) => cell.initial);
}

export function sameValue(a: CellValue | undefined, b: CellValue | undefined): boolean {
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    return a.length === b.length && a.every((byte, i) => byte === b[i]);
  }
  return a === b;
}

function cellsOf({ first, end }: KindField): number[] {
  return Array.from({ length: end - first }, (_, i) => first + i);
}

function isCompound({ first, end }: KindField): boolean {
  return end - first !== 1;
}

/** Returns the fields of a state that differ from those of another. */
export function patchBetween(kind: Kind, from: State, state: State): Patch {
  const differs = (cell: number): boolean => !sameValue(from[cell], state[cell]);
  return { fields: kind.fields.flatMap((field, i) => (cellsOf(field).some(differs) ? [i] : [])), state };
}

/** Returns a state with the fields of a patch in place of its own. */
export function applyPatch(kind: Kind, state: State, patch: Patch): State {
  const patched = [...state];
  for (const cell of patch.fields.flatMap((i) => cellsOf(kind.fields[i] as KindField))) {
    patched[cell] = patch.state[cell] as CellValue;
  }
  return patched;
}

/** Returns the indices of the cells that values follow for. */
export function readSelection(p: Parser, kind: Kind): number[] {
  const length = p.smallUpTo(kind.fields.length);
  const mask = length === 0 ? 0n : (1n << BigInt(length - 1)) | p.bigBits(length - 1);
  const cells: number[] = [];
  for (const field of kind.fields.filter((_, i) => (mask >> BigInt(i)) & 1n)) {
    if (!isCompound(field)) {
      cells.push(field.first);
      continue;
    }
    let next = field.first;
    for (let left = p.smallUpTo(field.end - field.first); left > 0; left--) {
      const cell = next + p.smallUpTo(field.end - next - 1);
      cells.push(cell);
      next = cell + 1;
    }
  }
  return cells;
}

function withinTop(cell: Cell, n: bigint): bigint {
  if (n > cell.top) {
    throw outOfRange(0n, cell.top);
  }
  return n;
}

export function readValue(p: Parser, cell: Cell, strings: StringReceiver): CellValue {
  const { min, top, maxLength = 0 } = cell;
  switch (cell.form) {
    case Form.signed:
      return p.varint(min, min + top) - min;
    case Form.unsigned:
      return p.uvarint(min, min + top) - min;
    case Form.string: {
      const text = strings.read(p);
      checkLength(encodeUTF8(text).length, maxLength);
      return text;
    }
    case Form.bytes:
      return p.bytes(maxLength);
    case Form.fixed:
      return p.raw(maxLength);
    case Form.quat: {
      const bits = p.bits(32);
      unpackQuat(bits); // throws unless it is a rotation
      return BigInt(bits);
    }
    default:
      return withinTop(cell, p.bigBits(cell.width));
  }
}

/** Reads a relative cell, which is sent as its place in -1, 1, -2, 2, … from the baseline. */
export function readDifference(p: Parser, cell: Cell, baseline: bigint): bigint {
  const place = p.small() * 4n + p.bigBits(2);
  const size = place / 2n + 1n;
  const difference = place % 2n === 0n ? -size : size;
  if (BigInt.asIntN(64, difference) !== difference) {
    throw outOfRange(-(2n ** 63n), 2n ** 63n - 1n);
  }
  return withinTop(cell, BigInt.asUintN(64, baseline + difference));
}

function writeValue(c: Composer, cell: Cell, value: CellValue): void {
  if (typeof value === "string") {
    c.string(value);
  } else if (cell.form === Form.bytes) {
    c.bytes(value as Uint8Array);
  } else if (value instanceof Uint8Array) {
    c.raw(value);
  } else if (cell.form === Form.signed) {
    c.varint(cell.min + value);
  } else if (cell.form === Form.unsigned) {
    c.uvarint(cell.min + value);
  } else {
    c.bits(value, cell.width);
  }
}

export function writePatch(c: Composer, kind: Kind, { fields, state }: Patch): void {
  const highest = fields.at(-1) ?? -1;
  c.small(kind.number).small(highest + 1);
  for (let i = highest - 1; i >= 0; i--) {
    c.bool(fields.includes(i));
  }
  const selected: number[] = [];
  for (const field of fields.map((i) => kind.fields[i] as KindField)) {
    if (!isCompound(field)) {
      selected.push(field.first);
      continue;
    }
    const cells = cellsOf(field).filter((cell) => !sameValue(state[cell], kind.cells[cell]?.initial));
    let next = field.first;
    c.small(cells.length);
    for (const cell of cells) {
      c.small(cell - next);
      next = cell + 1;
    }
    selected.push(...cells);
  }
  for (const cell of selected) {
    writeValue(c, kind.cells[cell] as Cell, state[cell] as CellValue);
  }
}

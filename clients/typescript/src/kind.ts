// How generated code describes an entity kind, and how an entity turns into a row of cells and back.

import { fromSteps, toSteps } from "./bits.js";
import { copyOf, scratch } from "./containers.js";
import { checkExact, checkLength } from "./error.js";
import { packQuat, type Quat, unpackQuat } from "./quat.js";
import { encodeUTF8 } from "./text.js";

/** The ways to encode a cell. */
export const Form = {
  ranged: 0,
  signed: 1,
  unsigned: 2,
  stepped: 3,
  float: 4,
  double: 5,
  string: 6,
  bytes: 7,
  fixed: 8,
  time: 9,
  quat: 10,
  presence: 11,
  count: 12,
} as const;

/** What a cell holds: text, bytes, or a number's N, which goes from 0 to the cell's top. */
export type CellValue = bigint | string | Uint8Array;

/** The smallest piece of an entity that can change by itself. */
export interface Cell {
  readonly form: number;
  /** A change is sent as the difference from the baseline. */
  readonly relative: boolean;
  /** The integer whose N is 0. */
  readonly min: bigint;
  readonly top: bigint;
  /** Of top, in bits. */
  readonly width: number;
  readonly initial: CellValue;

  /** The range of a stepped cell, and whether it is a 32-bit float. */
  readonly low?: number;
  readonly high?: number;
  readonly step?: number;
  readonly single?: boolean;
  /** The max of a string or bytes, or the fixed length. */
  readonly maxLength?: number;
  /** How many of the next cells a presence or a count is about. */
  readonly governs?: number;
}

/** Who besides the authority may do something. */
export type Access = "authority" | "owner" | "anyone";

/** The owner, or a declared field of a kind. */
export interface KindField {
  /** Its property in the entity's object. */
  readonly name: string;
  /** Its cells are those from first up to end. */
  readonly first: number;
  readonly end: number;
  readonly write: Access;
  readonly interpolation: "none" | "linear" | "angle";
}

/** A kind of entity, whose declared fields make a T. Field 0 and cell 0 are the owner. */
export interface KindType<T> {
  readonly number: number;
  /** Its name in the schema. */
  readonly label: string;
  readonly create: Access;
  readonly destroy: Access;
  readonly fields: readonly KindField[];
  readonly cells: readonly Cell[];
  /** sums[n] is the checksum of the first n declared fields. */
  readonly sums: readonly number[];
  write(c: CellWriter, value: T): void;
  read(c: CellReader): T;
}

/** Returns the cells of an entity. A number outside its range becomes the nearest one inside. */
export function toCells<T>(kind: KindType<T>, value: T, owner = 0n): CellValue[] {
  const c = new CellWriter(kind.cells, owner);
  kind.write(c, value);
  return c.values;
}

/** Returns the entity that these cells stand for. */
export function fromCells<T>(kind: KindType<T>, values: readonly CellValue[]): T {
  return kind.read(new CellReader(kind.cells, values));
}

/** Returns the value of a cell that holds any kind of number. */
export function cellToNumber(cell: Cell, n: bigint): number {
  const { low = 0, high = 0, step = 0 } = cell;
  switch (cell.form) {
    case Form.stepped: {
      const value = fromSteps(Number(n), low, high, step);
      return cell.single ? Math.fround(value) : value;
    }
    case Form.float:
      scratch.setUint32(0, Number(n));
      return scratch.getFloat32(0);
    case Form.double:
      scratch.setBigUint64(0, n);
      return scratch.getFloat64(0);
    default:
      return Number(cell.min + n);
  }
}

/** Returns the N that is nearest to a number. For a NaN in a range, that is 0. */
export function numberToCell(cell: Cell, value: number): bigint {
  const { low = 0, high = 0, step = 0 } = cell;
  switch (cell.form) {
    case Form.stepped: {
      const rounded = cell.single ? Math.fround(value) : value;
      return rounded >= low ? BigInt(toSteps(Math.min(rounded, high), low, step)) : 0n;
    }
    case Form.float:
      scratch.setFloat32(0, value);
      return BigInt(scratch.getUint32(0));
    case Form.double:
      scratch.setFloat64(0, value);
      return scratch.getBigUint64(0);
    default:
      if (!Number.isFinite(value)) {
        return value > 0 ? cell.top : 0n;
      }
      return integerToCell(cell, BigInt(Math.sign(value) * Math.round(Math.abs(value))));
  }
}

function integerToCell({ min, top }: Cell, value: bigint): bigint {
  if (value < min) {
    return 0n;
  }
  return value - min > top ? top : value - min;
}

/** Takes the parts of an entity in the order of its cells. What is absent keeps its default. */
export class CellWriter {
  readonly values: CellValue[];
  readonly #cells: readonly Cell[];
  #next = 1;

  constructor(cells: readonly Cell[], owner: bigint) {
    this.#cells = cells;
    this.values = cells.map((cell) => cell.initial);
    this.values[0] = owner;
  }

  get #cell(): Cell {
    return this.#cells[this.#next] as Cell;
  }

  #put(value: CellValue): void {
    this.values[this.#next] = value;
    this.#next++;
  }

  bool(value: boolean): void {
    this.#put(value ? 1n : 0n);
  }

  number(value: number): void {
    this.#put(numberToCell(this.#cell, value));
  }

  numbers(...values: number[]): void {
    for (const value of values) {
      this.number(value);
    }
  }

  bigint(value: bigint): void {
    this.#put(integerToCell(this.#cell, value));
  }

  quat(value: Quat): void {
    this.#put(BigInt(packQuat(value)));
  }

  string(text: string): void {
    checkLength(encodeUTF8(text).length, this.#cell.maxLength ?? 0);
    this.#put(text);
  }

  bytes(bytes: Uint8Array): void {
    const { form, maxLength = 0 } = this.#cell;
    if (form === Form.fixed) {
      checkExact(bytes, maxLength);
    }
    checkLength(bytes.length, maxLength);
    this.#put(copyOf(bytes));
  }

  optional<T>(value: T | undefined, write: (value: T) => void): void {
    this.repeated(value === undefined ? [] : [value], write);
  }

  repeated<T>(elements: readonly T[], write: (element: T) => void): void {
    const { top, governs = 0 } = this.#cell;
    checkLength(elements.length, Number(top));
    this.#put(BigInt(elements.length));
    const end = this.#next + governs;
    for (const element of elements) {
      write(element);
    }
    this.#next = end;
  }
}

/** Gives the parts of an entity in the order of its cells. */
export class CellReader {
  readonly #cells: readonly Cell[];
  readonly #values: readonly CellValue[];
  #next = 1;

  constructor(cells: readonly Cell[], values: readonly CellValue[]) {
    this.#cells = cells;
    this.#values = values;
  }

  get #cell(): Cell {
    return this.#cells[this.#next] as Cell;
  }

  /** The index of the next cell. */
  protected get position(): number {
    return this.#next;
  }

  /** Returns the next value, whose type its cell's form decides. */
  #take<T extends CellValue>(): T {
    const value = this.#values[this.#next];
    this.#next++;
    return value as T;
  }

  bool(): boolean {
    return this.#take<bigint>() === 1n;
  }

  number(): number {
    return cellToNumber(this.#cell, this.#take<bigint>());
  }

  bigint(): bigint {
    return this.#cell.min + this.#take<bigint>();
  }

  quat(): Quat {
    return unpackQuat(Number(this.#take<bigint>()));
  }

  string(): string {
    return this.#take<string>();
  }

  bytes(): Uint8Array {
    return copyOf(this.#take<Uint8Array>());
  }

  optional<T>(read: () => T): T | undefined {
    return this.repeated(read)[0];
  }

  repeated<T>(read: () => T): T[] {
    const { governs = 0 } = this.#cell;
    const length = Number(this.#take<bigint>());
    const end = this.#next + governs;
    const elements = Array.from({ length }, read);
    this.#next = end;
    return elements;
  }
}

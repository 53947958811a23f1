// What an entity shows between two of its samples.

import { type Cell, CellReader, cellToNumber, Form, type KindType } from "../kind.js";
import { type Quat, unpackQuat } from "../quat.js";
import type { State } from "./cells.js";

/** Returns an entity whose interpolated fields have come a share of the way from one state to another. */
export function blend<T>(kind: KindType<T>, from: State, to: State, share: number): T {
  return kind.read(new Blender(kind, from, to, share));
}

/** Reads the first state, but for the cells that move. Those fall between a cell's steps, so no state could hold them. */
class Blender extends CellReader {
  readonly #kind: KindType<unknown>;
  readonly #from: State;
  readonly #to: State;
  readonly #share: number;

  constructor(kind: KindType<unknown>, from: State, to: State, share: number) {
    super(kind.cells, from);
    this.#kind = kind;
    this.#from = from;
    this.#to = to;
    this.#share = share;
  }

  override number(): number {
    const move = this.#move();
    const a = super.number();
    if (move === undefined) {
      return a;
    }
    const { cell } = move;
    const b = cellToNumber(cell, move.to);
    const isInteger = cell.form <= Form.unsigned;
    const lowest = isInteger ? Number(cell.min) : (cell.low ?? 0);
    const turn = isInteger ? Number(cell.top) + 1 : (cell.high ?? 0) - lowest;
    const way = move.angle ? b - a - turn * roundToEven((b - a) / turn) : b - a;
    const exact = a + way * this.#share;
    const rounded = isInteger ? roundAway(exact) : exact;
    const value = move.angle ? lowest + ((rounded - lowest + turn) % turn) : rounded;
    return cell.single || cell.form === Form.float ? Math.fround(value) : value;
  }

  override bigint(): bigint {
    const move = this.#move();
    const a = super.bigint();
    if (move === undefined) {
      return a;
    }
    const { min, top } = move.cell;
    const turn = top + 1n;
    const distance = min + move.to - a;
    const way = move.angle ? distance - turn * BigInt(roundToEven(Number(distance) / Number(turn))) : distance;
    const value = a + BigInt(roundAway(Number(way) * this.#share));
    return move.angle ? min + ((value - min + turn) % turn) : value;
  }

  override quat(): Quat {
    const move = this.#move();
    const a = super.quat();
    return move === undefined ? a : slerp(a, unpackQuat(Number(move.to)), this.#share);
  }

  /** Returns where the next cell is going, if it moves. */
  #move(): { cell: Cell; to: bigint; angle: boolean } | undefined {
    const index = this.position;
    const { cells, fields } = this.#kind;
    const field = fields.find(({ end }) => index < end);
    if (field === undefined || field.interpolation === "none" || this.#from[index] === this.#to[index]) {
      return undefined;
    }
    if (cells[field.first]?.form === Form.presence && this.#to[field.first] === 0n) {
      return undefined;
    }
    return { cell: cells[index] as Cell, to: this.#to[index] as bigint, angle: field.interpolation === "angle" };
  }
}

function roundAway(value: number): number {
  return Math.sign(value) * Math.round(Math.abs(value)) + 0; // adding 0 turns -0 into 0
}

function roundToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** Turns from one rotation to another at an even speed, by the shorter way. */
function slerp(a: Quat, b: Quat, share: number): Quat {
  const dot = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  const angle = Math.acos(Math.min(Math.abs(dot), 1));
  const weigh = (part: number): number => (angle <= 1e-6 ? part : Math.sin(part * angle) / Math.sin(angle));
  const ofA = weigh(1 - share);
  const ofB = dot < 0 ? -weigh(share) : weigh(share);
  const mix = (axis: keyof Quat): number => Math.fround(a[axis] * ofA + b[axis] * ofB);
  return { x: mix("x"), y: mix("y"), z: mix("z"), w: mix("w") };
}

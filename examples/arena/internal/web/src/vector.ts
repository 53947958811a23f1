import type { Point } from "./screen.js";

export const ZERO: Point = { x: 0, y: 0 };

export function plus(v: Point, w: Point): Point {
  return { x: v.x + w.x, y: v.y + w.y };
}

export function minus(v: Point, w: Point): Point {
  return { x: v.x - w.x, y: v.y - w.y };
}

export function times(v: Point, k: number): Point {
  return { x: v.x * k, y: v.y * k };
}

/** Math.hypot may round in another way than the server does. */
export function length(v: Point): number {
  return Math.sqrt(v.x * v.x + v.y * v.y);
}

/** Returns a vector of this length in v's direction. Zero stays zero. */
export function sized(v: Point, size: number): Point {
  return length(v) === 0 ? ZERO : times(v, size / length(v));
}

/** Where something is drawn at the start of a tick, and at its end. */
export interface Stride {
  from: Point;
  to: Point;
}

export function along({ from, to }: Stride, share: number): Point {
  return plus(from, times(minus(to, from), share));
}

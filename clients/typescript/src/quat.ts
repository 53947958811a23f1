// A rotation in 32 bits. It is scaled until its largest component, the lead, is 511. Two bits say which one that is,
// and ten give each of the others.

import { DuskError } from "./error.js";

export interface Vec2 {
  x: number;
  y: number;
}

export interface Vec3 extends Vec2 {
  z: number;
}

export interface Quat extends Vec3 {
  w: number;
}

const LEAD = 511;

export function packQuat(q: Quat): number {
  const parts = [q.x, q.y, q.z, q.w].map(Math.fround);
  if (!parts.every(Number.isFinite)) {
    throw new DuskError("out-of-range", "a rotation has no NaN or infinity");
  }
  const largest = parts.reduce((most, part) => (Math.abs(part) > Math.abs(most) ? part : most));
  const scaled = largest === 0 ? [0, 0, 0, LEAD] : parts.map((part) => Math.floor((part / largest) * LEAD + 0.5));
  const lead = scaled.findIndex((part) => Math.abs(part) === LEAD);
  const sign = scaled[lead] === LEAD ? 1 : -1;
  return scaled.filter((_, i) => i !== lead).reduce((bits, part) => bits * 1024 + sign * part + LEAD, lead);
}

export function unpackQuat(bits: number): Quat {
  const lead = bits >>> 30;
  const parts = [20, 10, 0].map((shift) => ((bits >>> shift) & 1023) - LEAD);
  if (parts.some((part) => part > LEAD)) {
    throw new DuskError("out-of-range", "a component of the rotation is outside its range");
  }
  if (parts.slice(0, lead).some((part) => Math.abs(part) === LEAD)) {
    throw new DuskError("syntax", "the rotation doesn't name the first of its largest components");
  }
  parts.splice(lead, 0, LEAD);
  const length = Math.sqrt(parts.reduce((sum, part) => sum + part * part, 0));
  const [x = 0, y = 0, z = 0, w = 0] = parts.map((part) => Math.fround(part / length));
  return { x, y, z, w };
}

// The streams of updates, and the ids that their ends make.

import type { Composer } from "../composer.js";
import { outOfRange } from "../error.js";
import type { Parser } from "../parser.js";

/** The updates of one authority to one viewer. The authority itself has serial 0. */
export interface Stream {
  readonly epoch: number;
  readonly serial: number;
}

const MAX_EPOCH = 32_767;
const MAX_SERIAL = 0x1ff_ffff;
const MAX_AUTHORITY_COUNT = 0x7fff_ffff_ffff;
export const MAX_MIRROR_COUNT = 0x3f_ffff;

/** Is below 0 if a comes before b. */
export function compareStreams(a: Stream, b: Stream): number {
  return a.epoch - b.epoch || a.serial - b.serial;
}

export function readStream(p: Parser): Stream {
  return { epoch: p.smallUpTo(MAX_EPOCH), serial: p.smallUpTo(MAX_SERIAL) };
}

export function writeStream(c: Composer, { epoch, serial }: Stream): Composer {
  return c.small(epoch).small(serial);
}

export function makeId({ epoch, serial }: Stream, count: number): bigint {
  const maker = serial === 0 ? 0n : (1n << 47n) + (BigInt(serial) << 22n);
  return (BigInt(epoch) << 48n) + maker + BigInt(count);
}

export function readId(p: Parser): bigint {
  const stream = readStream(p);
  const max = stream.serial === 0 ? MAX_AUTHORITY_COUNT : MAX_MIRROR_COUNT;
  const count = p.uvarintUpTo(max);
  if (count === 0) {
    throw outOfRange(1, max);
  }
  return makeId(stream, count);
}

export function writeId(c: Composer, id: bigint): void {
  const byMirror = ((id >> 47n) & 1n) === 1n;
  const serial = byMirror ? Number((id >> 22n) & BigInt(MAX_SERIAL)) : 0;
  writeStream(c, { epoch: Number(id >> 48n), serial });
  c.uvarint(id & BigInt(byMirror ? MAX_MIRROR_COUNT : MAX_AUTHORITY_COUNT));
}

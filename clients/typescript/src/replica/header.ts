import { DuskError, outOfRange } from "../error.js";
import type { Parser } from "../parser.js";
import { readStream, type Stream } from "./stream.js";

/** How far an update's base may be behind it. */
export const WINDOW = 64;
export const MAX_SLOTS = 65_536;

const MAX_LAG = 255;
const MAX_SEEDS = 8;
const MAX_KINDS = 256;
/** The bounds of a tick, in milliseconds. */
const MIN_INTERVAL = 1;
const MAX_INTERVAL = 3_600_000;

export interface Seed {
  readonly tick: number;
  readonly seed: bigint;
}

/** What one end knows of a kind: its leading declared fields, and their checksum. */
export interface Term {
  readonly kind: number;
  readonly fields: number;
  readonly sum: number;
}

/** What an update says until the authority knows that one has arrived. */
export interface Greeting {
  readonly fingerprint: number;
  readonly peer: bigint;
  /** Of a tick, in milliseconds. */
  readonly interval: number;
}

/** All that comes before an update's operations. */
export interface Header {
  readonly stream: Stream;
  readonly number: number;
  readonly base: number;
  readonly tick: number;
  readonly applied: number;
  readonly lag: number;
  readonly synced: boolean;
  readonly partial: boolean;
  readonly seeds: readonly Seed[];
  readonly greeting: Greeting | undefined;
  /** The authority's, in place of operations, if it lacks some of the mirror's kinds or fields. */
  readonly vocabulary: readonly Term[] | undefined;
  /** What the first operation starts with, which had to be read to tell it from a vocabulary. */
  readonly firstSlot: number | undefined;
}

function readCount(p: Parser): number {
  return p.uvarintUpTo(Number.MAX_SAFE_INTEGER);
}

export function readHeader(p: Parser): Header {
  const stream = readStream(p);
  const number = readCount(p);
  if (number === 0 || stream.serial === 0) {
    throw new DuskError("out-of-range", "updates and viewers count from 1");
  }
  const base = number - 1 - p.smallUpTo(Math.min(WINDOW, number) - 1);
  const tick = readCount(p);
  const applied = readCount(p);
  const lag = p.smallUpTo(MAX_LAG);
  const synced = p.bool();
  const partial = p.bool();
  const seeds = readSeeds(p);
  const greeting = base === 0 ? readGreeting(p) : undefined;
  const mark = p.atEnd ? undefined : p.smallUpTo(greeting ? MAX_SLOTS : MAX_SLOTS - 1);
  const vocabulary = mark === MAX_SLOTS ? readVocabulary(p) : undefined;
  const firstSlot = vocabulary ? undefined : mark;
  return { stream, number, base, tick, applied, lag, synced, partial, seeds, greeting, vocabulary, firstSlot };
}

function readSeeds(p: Parser): Seed[] {
  const seeds: Seed[] = [];
  for (let left = p.smallUpTo(MAX_SEEDS); left > 0; left--) {
    const tick = readCount(p);
    if (tick <= (seeds.at(-1)?.tick ?? -1)) {
      throw new DuskError("syntax", "the seeds are not in rising order");
    }
    seeds.push({ tick, seed: p.bigBits(64) });
  }
  return seeds;
}

function readGreeting(p: Parser): Greeting {
  const greeting = { fingerprint: p.bits(32), peer: BigInt.asIntN(64, p.uvarint()), interval: readCount(p) / 1e6 };
  if (greeting.interval < MIN_INTERVAL || greeting.interval > MAX_INTERVAL) {
    throw outOfRange(MIN_INTERVAL, MAX_INTERVAL);
  }
  return greeting;
}

function readVocabulary(p: Parser): Term[] {
  const length = p.smallUpTo(MAX_KINDS);
  const terms = Array.from({ length }, () => ({ kind: p.bits(8), fields: p.bits(6), sum: p.bits(32) }));
  p.close();
  return terms;
}

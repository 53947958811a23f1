import { bitLength } from "./bits.js";
import type { Composer } from "./composer.js";
import { checkInteger, DuskError } from "./error.js";
import type { Parser } from "./parser.js";

const MAX_SYMBOLS = 4096;
const LENGTH_BITS = 5;
const MAX_LENGTH = 31;

interface Node {
  readonly weight: bigint;
  readonly symbols: readonly number[];
}

/**
 * A canonical Huffman code for the symbols from 0 up to some number. One that was never seen takes an escape code and
 * then its number. The escape counts as one more symbol, after the last.
 */
export class Huffman {
  /** The length of each symbol's code, or 0 if it has none, and last the escape's. */
  readonly #lengths: readonly number[];
  /** A code is kept as a number: a 1, and then its bits. */
  readonly #codes = new Map<number, number>();
  readonly #symbols = new Map<number, number>();
  readonly #escape: number;

  private constructor(lengths: readonly number[]) {
    this.#lengths = lengths;
    this.#escape = lengths.length - 1;
    let code = 1;
    for (let length = 1; length <= MAX_LENGTH; length++) {
      code *= 2;
      for (const symbol of lengths.keys()) {
        if (lengths[symbol] === length) {
          this.#assign(symbol, code);
          code++;
        }
      }
    }
    if (this.#codes.size === 0) {
      this.#assign(this.#escape, 1); // nothing was seen, so the escape needs no bits
    }
  }

  /** Returns the shortest code for 2 to 4,096 symbols that occur with these counts. It is the one that Go makes. */
  static fromCounts(counts: readonly (number | bigint)[]): Huffman {
    checkSymbolCount(counts.length);
    const weights = counts.map(BigInt);
    const leaves = weights.map((weight, symbol) => ({ weight, symbols: [symbol] })).filter((leaf) => leaf.weight > 0n);
    if (leaves.length < counts.length) {
      leaves.push({ weight: 0n, symbols: [counts.length] });
    }
    leaves.sort((a, b) => Number(a.weight - b.weight));

    // Scaling down keeps the sums within 64 bits, as Go needs, and then flattens a tree that is too deep.
    const widest = Math.max(...weights.map(bitLength));
    for (let shift = BigInt(Math.max(0, widest + bitLength(MAX_SYMBOLS) - 64)); ; shift++) {
      const scaled = leaves.map(({ weight, symbols }) => ({
        weight: weight > 0n ? weight >> shift || 1n : 0n,
        symbols,
      }));
      const lengths = depths(scaled, counts.length + 1);
      if (Math.max(...lengths) <= MAX_LENGTH) {
        return new Huffman(lengths);
      }
    }
  }

  /** Reads what writeCode wrote. */
  static readCode(p: Parser): Huffman {
    const count = p.index(MAX_SYMBOLS) + 1;
    checkSymbolCount(count);
    const seen = p.index(count + 1);
    const lengths = new Array<number>(count + 1).fill(0);
    let unused = 2 ** MAX_LENGTH; // in codes of the greatest length
    let next = 0;
    for (let i = 0; i < seen; i++) {
      const symbol = next + p.smallUpTo(count - next - 1);
      const length = p.bits(LENGTH_BITS);
      checkInteger(length, 1, MAX_LENGTH);
      lengths[symbol] = length;
      unused -= 2 ** (MAX_LENGTH - length);
      next = symbol + 1;
    }
    const escapeLength = unused > 0 ? MAX_LENGTH + 1 - bitLength(unused) : 0;
    if (unused !== (seen === count ? 0 : 2 ** (MAX_LENGTH - escapeLength))) {
      throw new DuskError("syntax", "the lengths are not those of a Huffman code");
    }
    lengths[count] = escapeLength;
    return new Huffman(lengths);
  }

  /** Writes the code itself, in about a byte for each symbol that was seen. */
  writeCode(c: Composer): void {
    const seen = [...this.#lengths.entries()].filter(([symbol, length]) => symbol < this.#escape && length > 0);
    c.index(this.#escape - 1, MAX_SYMBOLS).index(seen.length, this.#escape + 1);
    let next = 0;
    for (const [symbol, length] of seen) {
      c.small(symbol - next).bits(length, LENGTH_BITS);
      next = symbol + 1;
    }
  }

  write(c: Composer, symbol: number): void {
    checkInteger(symbol, 0, this.#escape - 1);
    const code = this.#codes.get(symbol) ?? (this.#codes.get(this.#escape) as number);
    const length = bitLength(code) - 1;
    c.bits(code - 2 ** length, length);
    if (!this.#codes.has(symbol)) {
      c.index(symbol, this.#escape);
    }
  }

  read(p: Parser): number {
    let code = 1;
    let symbol = this.#symbols.get(code);
    while (symbol === undefined) {
      code = 2 * code + p.bits(1);
      symbol = this.#symbols.get(code);
    }
    if (symbol !== this.#escape) {
      return symbol;
    }
    const escaped = p.index(this.#escape);
    if (this.#codes.has(escaped)) {
      throw new DuskError("syntax", "the symbol is escaped, but has a code");
    }
    return escaped;
  }

  #assign(symbol: number, code: number): void {
    this.#codes.set(symbol, code);
    this.#symbols.set(code, symbol);
  }
}

function checkSymbolCount(count: number): void {
  if (count < 2 || count > MAX_SYMBOLS) {
    throw new DuskError("bad-count", `a Huffman code has from 2 to ${MAX_SYMBOLS} symbols`);
  }
}

/**
 * Returns each symbol's depth in the Huffman tree of leaves, which rise in weight and are used up. The two lightest
 * nodes are joined until one is left. Joined nodes rise in weight too, so two queues do for a heap.
 */
function depths(leaves: Node[], symbolCount: number): number[] {
  const all = new Array<number>(symbolCount).fill(0);
  const joined: Node[] = [];
  const takeLightest = (): Node => {
    const [leaf] = leaves;
    const [inner] = joined;
    const queue = leaf !== undefined && (inner === undefined || leaf.weight <= inner.weight) ? leaves : joined;
    return queue.shift() as Node;
  };
  while (leaves.length + joined.length > 1) {
    const first = takeLightest();
    const second = takeLightest();
    const symbols = [...first.symbols, ...second.symbols];
    for (const symbol of symbols) {
      all[symbol] = (all[symbol] ?? 0) + 1;
    }
    joined.push({ weight: first.weight + second.weight, symbols });
  }
  return all;
}

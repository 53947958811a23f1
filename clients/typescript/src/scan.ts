import {
  HEADER_SIZE,
  int16At,
  type Layout,
  layouts,
  MAX_EMPTY_LAYERS,
  MAX_ITEMS,
  uint8At,
  uint16At,
} from "./containers.js";
import { DuskError, type ErrorCode } from "./error.js";
import { firstInvalid } from "./text.js";

/** Bounds on the messages that are accepted. Zero means the default, and a number past the ceiling means the ceiling. */
export interface Limits {
  /** Bytes in one message: 16 MiB by default, and below 2 GiB. */
  readonly maxSize?: number | undefined;
  /** Nested lists: 64 by default, and at most 1,000. */
  readonly maxDepth?: number | undefined;
}

export const MAX_SIZE = 0x7fffffff;
export const MAX_DEPTH = 1000;

export function sizeLimit(limits: Limits | undefined): number {
  const given = limits?.maxSize ?? 0;
  return given > 0 ? Math.min(given, MAX_SIZE) : 16 << 20;
}

export function depthLimit(limits: Limits | undefined): number {
  const given = limits?.maxDepth ?? 0;
  return given > 0 ? Math.min(given, MAX_DEPTH) : 64;
}

const LEAST_STR = 2;
const LEAST_ROW = 12;
const INCOMPLETE = -1;

interface OpenList {
  readonly name: number;
  /** The fields that follow it in its parent. */
  readonly resume: number;
  readonly tail: number;
}

/**
 * Checks one message, and finds its end.
 *
 * It moves by whole steps: a field, an item, or the start or end of a list. A step that lacks bytes changes nothing,
 * so the verdict doesn't depend on how they arrive. Each count promises bytes: a list of 1,000 fields has at least
 * 1,000 headers to come. Their sum is kept, so that a message that can't fit the limit is refused before it arrives.
 */
export class Scanner {
  /** Where the next step starts. */
  pos: number;
  readonly #maxSize: number;
  readonly #maxDepth: number;
  readonly #open: OpenList[] = [];
  /** The fewest bytes that must follow pos. */
  #owed: number = HEADER_SIZE;
  /** The fields to come in the innermost list. */
  #left = 1;
  /** The strs or rows to come in the current field. */
  #items = 0;
  #itemsAreRows = false;
  #itemsName = 0;

  constructor(maxSize: number, maxDepth: number, start = 0) {
    this.#maxSize = maxSize;
    this.#maxDepth = maxDepth;
    this.pos = start;
  }

  /** Takes the bytes that it took before and any that have come since, and reports whether the message is whole. */
  advance(bytes: Uint8Array): boolean {
    for (;;) {
      const list = this.#open[this.#open.length - 1];
      let stepped: boolean;
      if (this.#items > 0) {
        stepped = this.#item(bytes);
      } else if (this.#left > 0) {
        stepped = this.#field(bytes);
      } else if (list !== undefined) {
        stepped = this.#closeList(bytes, list);
      } else {
        return true;
      }
      if (!stepped) {
        return false;
      }
    }
  }

  /** Returns the error for input that ends where advance stopped. */
  truncated(bytes: Uint8Array): DuskError {
    const detail = bytes.length === 0 ? "the input is empty" : "the input ends inside a message";
    return new DuskError("truncated", detail, this.path(bytes), bytes.length);
  }

  /** Returns the names of the open lists, and that of the field that has been reached. */
  path(bytes: Uint8Array): number[] {
    const names = this.#open.map((list) => list.name);
    if (this.#items > 0) {
      names.push(this.#itemsName);
    } else if (this.#left > 0 && this.pos + HEADER_SIZE <= bytes.length) {
      names.push(uint8At(bytes, this.pos + 1));
    }
    return names;
  }

  #fail(bytes: Uint8Array, code: ErrorCode, detail: string, at: number = this.pos): never {
    throw new DuskError(code, detail, this.path(bytes), at);
  }

  /** Reports whether a step has arrived, once it is known to fit the limit. more is what it adds to the bytes owed. */
  #arrived(bytes: Uint8Array, size: number, more: number): boolean {
    if (this.pos + size + this.#owed + more > this.#maxSize) {
      this.#fail(bytes, "too-large", `the limit for a message is ${this.#maxSize} bytes`);
    }
    return this.pos + size <= bytes.length;
  }

  /** Takes one message, or the head of one that has fields or items. */
  #field(bytes: Uint8Array): boolean {
    const start = this.pos;
    if (start >= bytes.length) {
      return false;
    }
    const layout = layouts[uint8At(bytes, start)];
    if (layout === undefined) {
      // The name may not have arrived yet, and the error mustn't depend on that.
      this.#fail(bytes.subarray(0, start), "unknown-type", `code ${bytes[start]}`);
    }
    if (start + HEADER_SIZE > bytes.length) {
      return false;
    }
    const { shape, head, tail } = layout;
    if (shape === "fields" && this.#open.length >= this.#maxDepth) {
      this.#fail(bytes, "too-deep", `the limit is ${this.#maxDepth} nested lists`);
    }
    if (!this.#arrived(bytes, head, tail - HEADER_SIZE)) {
      return false;
    }

    const count = uint16At(bytes, start + head - 2);
    if ((shape === "fields" || shape === "rows") && count > MAX_ITEMS) {
      this.#fail(bytes, "bad-count", `a ${layout.word} holds at most ${MAX_ITEMS} items`);
    }
    const size = this.#stepSize(bytes, layout, count);
    const more = promised(layout, count) - HEADER_SIZE;
    if (size === INCOMPLETE || !this.#arrived(bytes, size, more)) {
      return false;
    }
    if (shape === "text") {
      this.#checkText(bytes, start + head, count);
    }

    const name = uint8At(bytes, start + 1);
    this.pos += size;
    this.#owed += more;
    this.#left--;
    if (shape === "fields") {
      this.#open.push({ name, resume: this.#left, tail });
      this.#left = count;
    } else if (shape === "texts" || shape === "rows") {
      this.#items = count;
      this.#itemsAreRows = shape === "rows";
      this.#itemsName = name;
    }
    return true;
  }

  #stepSize(bytes: Uint8Array, layout: Layout, count: number): number {
    switch (layout.shape) {
      case "text":
        return layout.head + count + layout.tail;
      case "grid":
        return layout.head + 2 * this.#tileCount(bytes);
      case "counted":
        return this.#countedSize(bytes, layout.head);
      default:
        return layout.head;
    }
  }

  #tileCount(bytes: Uint8Array): number {
    const width = int16At(bytes, this.pos + 6);
    const height = int16At(bytes, this.pos + 8);
    const layers = int16At(bytes, this.pos + 12);
    const flaw = flawOfGrid(width, height, layers);
    if (flaw !== undefined) {
      this.#fail(bytes, "bad-count", flaw);
    }
    return width * height * layers;
  }

  #countedSize(bytes: Uint8Array, head: number): number {
    const maxDigits = 5;
    let length = 0;
    for (let i = 0; i < maxDigits; i++) {
      const digit = bytes[this.pos + head + i];
      if (digit === undefined) {
        return INCOMPLETE;
      }
      if (digit === 0 && i > 0) {
        this.#fail(bytes, "bad-count", "the length is not in its shortest form");
      }
      length += (digit & 0x7f) * 128 ** i;
      if (digit < 0x80) {
        return head + i + 1 + length;
      }
    }
    return Number.POSITIVE_INFINITY;
  }

  #closeList(bytes: Uint8Array, list: OpenList): boolean {
    if (this.pos + list.tail > bytes.length) {
      return false;
    }
    this.pos += list.tail;
    this.#owed -= list.tail;
    this.#left = list.resume;
    this.#open.pop();
    return true;
  }

  /** Takes one str of a strings, or one row of a transaction. */
  #item(bytes: Uint8Array): boolean {
    const start = this.pos;
    const least = this.#itemsAreRows ? LEAST_ROW : LEAST_STR;
    if (start + LEAST_STR > bytes.length) {
      return false;
    }
    const first = uint16At(bytes, start);
    if (!this.#arrived(bytes, least + first, -least)) {
      return false;
    }
    const second = this.#itemsAreRows ? uint16At(bytes, start + least + first - LEAST_STR) : 0;
    if (!this.#arrived(bytes, least + first + second, -least)) {
      return false;
    }
    this.#checkText(bytes, start + LEAST_STR, first);
    this.#checkText(bytes, start + least + first, second);
    this.pos += least + first + second;
    this.#owed -= least;
    this.#items--;
    return true;
  }

  #checkText(bytes: Uint8Array, start: number, size: number): void {
    const at = firstInvalid(bytes, start, start + size);
    if (at >= 0) {
      this.#fail(bytes, "bad-string", "not modified UTF-8", at);
    }
  }
}

/** Returns the fewest bytes that must follow the head of a message with this count. */
function promised(layout: Layout, count: number): number {
  switch (layout.shape) {
    case "fields":
      return count * HEADER_SIZE + layout.tail;
    case "texts":
      return count * LEAST_STR;
    case "rows":
      return count * LEAST_ROW;
    default:
      return 0;
  }
}

/** Returns why a map can't have these dimensions, if it can't. */
export function flawOfGrid(width: number, height: number, layers: number): string | undefined {
  if (width < 0 || height < 0 || layers < 0) {
    return "a map's width, height or layer count is negative";
  }
  if (width * height === 0 && layers > MAX_EMPTY_LAYERS) {
    return `a map with no area has at most ${MAX_EMPTY_LAYERS} layers`;
  }
  return undefined;
}

/** Checks the message at an offset, and returns its end. */
export function endOf(bytes: Uint8Array, start: number, maxDepth: number, maxSize: number = MAX_SIZE): number {
  const scanner = new Scanner(maxSize, maxDepth, start);
  if (!scanner.advance(bytes)) {
    throw scanner.truncated(bytes);
  }
  return scanner.pos;
}

/** Throws unless bytes are exactly one message. */
export function check(bytes: Uint8Array, limits?: Limits): void {
  const end = endOf(bytes, 0, depthLimit(limits), sizeLimit(limits));
  if (end < bytes.length) {
    throw new DuskError("trailing", `${bytes.length - end} more after the message`, [], end);
  }
}

/** Returns the names of the lists around the message at an offset, and its own. */
export function pathTo(bytes: Uint8Array, offset: number): number[] {
  const scanner = new Scanner(MAX_SIZE, MAX_DEPTH);
  scanner.advance(bytes.subarray(0, offset));
  return scanner.path(bytes);
}

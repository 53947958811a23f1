// Text to and from bytes: Java's modified UTF-8 in containers, standard UTF-8 in packed payloads, and hex.

import { uint8At } from "./containers.js";
import { DuskError } from "./error.js";

const utf8Encoder = /* @__PURE__ */ new TextEncoder();
const utf8Decoder = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Returns where the first sequence that is not modified UTF-8 starts, or -1. */
export function firstInvalid(bytes: Uint8Array, start: number, end: number): number {
  for (let at = start; at < end; ) {
    const lead = uint8At(bytes, at);
    if (lead > 0 && lead < 0x80) {
      at++;
      continue;
    }
    const size = lead < 0xe0 ? 2 : 3;
    if (lead < 0xc0 || lead >= 0xf0 || at + size > end) {
      return at;
    }
    const continues = uint8At(bytes, at + 1) >> 6 === 2 && uint8At(bytes, at + size - 1) >> 6 === 2;
    if (!continues || unitSize(unitAt(bytes, at)) !== size) {
      return at;
    }
    at += size;
  }
  return -1;
}

/** Returns the bytes that a UTF-16 unit takes in modified UTF-8. */
function unitSize(unit: number): number {
  if (unit > 0 && unit < 0x80) {
    return 1;
  }
  return unit < 0x800 ? 2 : 3;
}

function unitAt(bytes: Uint8Array, at: number): number {
  const lead = uint8At(bytes, at);
  if (lead < 0x80) {
    return lead;
  }
  const second = uint8At(bytes, at + 1) & 0x3f;
  if (lead < 0xe0) {
    return ((lead & 0x1f) << 6) | second;
  }
  return ((lead & 0x0f) << 12) | (second << 6) | (uint8At(bytes, at + 2) & 0x3f);
}

/** Up to this length, a call with a fixed count of arguments makes a string, which an engine does inline. */
const SHORT_TEXT = 8;
/** From this length on, the platform's decoder is worth the cost of calling it. */
const LONG_TEXT = 64;

/** An array of each short length, to hand a string's units to fromCharCode with no allocation. */
const unitArrays: number[][] = [];

/** Returns the text of these bytes if they are all ASCII other than NUL, as most text is. */
export function decodeASCII(bytes: Uint8Array, start: number, end: number): string | undefined {
  const length = end - start;
  for (let at = start; at < end; at++) {
    const byte = bytes[at] as number;
    if (byte === 0 || byte >= 0x80) {
      return undefined;
    }
  }
  if (length <= SHORT_TEXT) {
    return shortText(bytes, start, length);
  }
  if (length >= LONG_TEXT) {
    return utf8Decoder.decode(bytes.subarray(start, end));
  }
  unitArrays[length] ??= new Array<number>(length).fill(0);
  const units = unitArrays[length];
  for (let i = 0; i < length; i++) {
    units[i] = bytes[start + i] as number;
  }
  return String.fromCharCode.apply(null, units);
}

function shortText(bytes: Uint8Array, start: number, length: number): string {
  // Those past the text's end aren't used.
  const a = bytes[start] ?? 0;
  const b = bytes[start + 1] ?? 0;
  const c = bytes[start + 2] ?? 0;
  const d = bytes[start + 3] ?? 0;
  const e = bytes[start + 4] ?? 0;
  const f = bytes[start + 5] ?? 0;
  const g = bytes[start + 6] ?? 0;
  const h = bytes[start + 7] ?? 0;
  switch (length) {
    case 1:
      return String.fromCharCode(a);
    case 2:
      return String.fromCharCode(a, b);
    case 3:
      return String.fromCharCode(a, b, c);
    case 4:
      return String.fromCharCode(a, b, c, d);
    case 5:
      return String.fromCharCode(a, b, c, d, e);
    case 6:
      return String.fromCharCode(a, b, c, d, e, f);
    case 7:
      return String.fromCharCode(a, b, c, d, e, f, g);
    case 8:
      return String.fromCharCode(a, b, c, d, e, f, g, h);
    default:
      return "";
  }
}

/** Returns the text of valid modified UTF-8. */
export function decodeModified(bytes: Uint8Array, start: number, end: number): string {
  const unitsPerCall = 4096;
  let text = "";
  for (let at = start; at < end; ) {
    const units: number[] = [];
    while (at < end && units.length < unitsPerCall) {
      const unit = unitAt(bytes, at);
      units.push(unit);
      at += unitSize(unit);
    }
    text += String.fromCharCode(...units);
  }
  return text;
}

/** Writes text as modified UTF-8, where there are 3 bytes for each unit, and returns the end. */
export function encodeModified(bytes: Uint8Array, start: number, text: string): number {
  let at = start;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit > 0 && unit < 0x80) {
      bytes[at++] = unit;
    } else if (unit < 0x800) {
      bytes[at++] = 0xc0 | (unit >> 6);
      bytes[at++] = 0x80 | (unit & 0x3f);
    } else {
      bytes[at++] = 0xe0 | (unit >> 12);
      bytes[at++] = 0x80 | ((unit >> 6) & 0x3f);
      bytes[at++] = 0x80 | (unit & 0x3f);
    }
  }
  return at;
}

/** Throws if text holds half of a surrogate pair, which a typed Go peer would refuse. */
export function checkSurrogates(text: string): void {
  if (/\p{Surrogate}/u.test(text)) {
    throw new DuskError("bad-string", "it holds a lone surrogate, which UTF-8 can't");
  }
}

export function encodeUTF8(text: string): Uint8Array {
  checkSurrogates(text);
  return utf8Encoder.encode(text);
}

export function decodeUTF8(bytes: Uint8Array): string {
  try {
    return utf8Decoder.decode(bytes);
  } catch {
    throw new DuskError("bad-string", "not UTF-8");
  }
}

/** Returns bytes as lower-case hex. */
export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Returns the bytes that pairs of hex digits stand for. */
export function fromHex(hex: string): Uint8Array {
  if (hex.length % 2 !== 0 || /[^0-9a-f]/i.test(hex)) {
    throw new DuskError("syntax", "want pairs of hex digits");
  }
  return new Uint8Array(hex.length / 2).map((_, i) => Number.parseInt(hex.slice(2 * i, 2 * i + 2), 16));
}

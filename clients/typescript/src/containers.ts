// The type codes, and the layout that each stands for.

/** The codes of the plain containers. Those from 64 to 191 are custom types. */
export const Type = {
  list: 0,
  notify: 1,
  byte: 2,
  int: 3,
  long: 4,
  float: 5,
  string: 6,
  strings: 7,
  map: 16,
  entityUpdate: 17,
  transaction: 18,
  short: 32,
  double: 33,
  bytes: 34,
} as const;

export const HEADER_SIZE = 2;
export const ID_SIZE = 8;
export const MAX_ITEMS = 32767;
export const MAX_STRINGS = 65535;
export const MAX_STRING_SIZE = 65535;
export const MAX_EMPTY_LAYERS = 16;
export const MIN_LONG = -0x8000000000000000n;
export const MAX_LONG = 0x7fffffffffffffffn;
export const MAX_ULONG = 0xffffffffffffffffn;

/** How the length of a body is found. */
export type Shape = "fixed" | "fields" | "text" | "texts" | "rows" | "grid" | "counted";

/** What one type code stands for. */
export interface Layout {
  /** The container's word in the JSON form. */
  readonly word: string;
  readonly shape: Shape;
  readonly plain: number;
  /** The code of its entity variant, if it has one. */
  readonly entity: number | undefined;
  /** Where the body starts. */
  readonly body: number;
  /** Where the part that varies starts. */
  readonly head: number;
  /** The bytes after that part. */
  readonly tail: number;
}

/** The layout of each valid code. */
export const layouts: readonly (Layout | undefined)[] = /* @__PURE__ */ layOut();

function layOut(): (Layout | undefined)[] {
  const all = new Array<Layout | undefined>(256).fill(undefined);
  const add = (word: string, plain: number, entity: number | undefined, shape: Shape, lead: number, tail = 0): void => {
    const layout = { word, shape, plain, entity, body: HEADER_SIZE, head: HEADER_SIZE + lead, tail };
    all[plain] = layout;
    if (entity === undefined) {
      return;
    }
    // A list has its id after its fields. The others have it after the header.
    all[entity] =
      shape === "fields"
        ? { ...layout, tail: ID_SIZE }
        : { ...layout, body: layout.body + ID_SIZE, head: layout.head + ID_SIZE };
  };
  add("list", Type.list, 8, "fields", 2);
  add("notify", Type.notify, 9, "fixed", 0);
  add("byte", Type.byte, 10, "fixed", 1);
  add("short", Type.short, 40, "fixed", 2);
  add("int", Type.int, 11, "fixed", 4);
  add("long", Type.long, 12, "fixed", 8);
  add("float", Type.float, 13, "fixed", 4);
  add("double", Type.double, 41, "fixed", 8);
  add("string", Type.string, 14, "text", 2);
  add("strings", Type.strings, 15, "texts", 2);
  add("bytes", Type.bytes, 42, "counted", 0);
  add("map", Type.map, undefined, "grid", 12);
  add("entity-update", Type.entityUpdate, Type.entityUpdate, "text", ID_SIZE + 2, 9);
  add("transaction", Type.transaction, undefined, "rows", 2);
  for (let code = 64; code < 128; code++) {
    add("custom", code, undefined, "counted", 0);
    add("custom", code + 64, code + 128, "counted", 0);
  }
  return all;
}

/** Returns the layout of the message at an offset, whose code is known to be valid. */
export function layoutAt(bytes: Uint8Array, at: number): Layout {
  return layouts[uint8At(bytes, at)] as Layout;
}

// These read big-endian numbers whose bytes the caller knows to be there.

export function uint8At(bytes: Uint8Array, at: number): number {
  return bytes[at] as number;
}

export function uint16At(bytes: Uint8Array, at: number): number {
  return (uint8At(bytes, at) << 8) | uint8At(bytes, at + 1);
}

export function int16At(bytes: Uint8Array, at: number): number {
  return (uint16At(bytes, at) << 16) >> 16;
}

export function int32At(bytes: Uint8Array, at: number): number {
  return (
    ((bytes[at] as number) << 24) |
    ((bytes[at + 1] as number) << 16) |
    ((bytes[at + 2] as number) << 8) |
    (bytes[at + 3] as number)
  );
}

/** Eight bytes in which a number changes its type. A view of each input would cost more than a small message. */
export const scratch: DataView = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** Returns scratch, with the 4 or 8 bytes at an offset in it. */
export function load(bytes: Uint8Array, at: number, size: number): DataView {
  scratch.setInt32(0, int32At(bytes, at));
  if (size === 8) {
    scratch.setInt32(4, int32At(bytes, at + 4));
  }
  return scratch;
}

/** Returns bytes of its own. The slice method won't do, since that of Node's Buffer doesn't copy. */
export function copyOf(bytes: Uint8Array, start = 0, end: number = bytes.length): Uint8Array<ArrayBuffer> {
  return new Uint8Array(bytes.subarray(start, end));
}

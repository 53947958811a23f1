import { build } from "./construct.js";
import { layouts, Type } from "./containers.js";
import { parseFloat32 } from "./decimal.js";
import { checkInteger, DuskError } from "./error.js";
import { type JSONValue, parseJSON } from "./json-syntax.js";
import { DOUBLE_NAN, FLOAT_NAN } from "./json-write.js";
import type { Message } from "./message.js";
import {
  type EntityUpdate,
  type Item,
  type TileMap,
  writeEntityUpdate,
  writeTileMap,
  writeTransaction,
} from "./records.js";
import { check, depthLimit, type Limits, sizeLimit } from "./scan.js";
import { fromHex } from "./text.js";
import type { Writer } from "./writer.js";

/** Returns the message that one object in the JSON form stands for. */
export function fromJSON(text: string, limits?: Limits): Message {
  const longest = 32 * sizeLimit(limits) + 4096;
  if (text.length > longest) {
    throw new DuskError("too-large", `the text of a message has at most ${longest} characters`);
  }
  // A list is an object and an array. A map inside the last one takes four more levels.
  const value = parseJSON(text.replace(/^\ufeff/, ""), 2 * depthLimit(limits) + 4);
  const message = build(0, (w) => writeMessage(w, value));
  check(message.wire, limits);
  return message;
}

function refuse(detail: string): never {
  throw new DuskError("syntax", detail);
}

/** The members of an object, each of which must be taken. */
class Members {
  readonly #left: Map<string, JSONValue>;

  constructor(value: JSONValue) {
    this.#left = value instanceof Map ? value : refuse("want an object");
  }

  optional(key: string): JSONValue | undefined {
    const value = this.#left.get(key);
    this.#left.delete(key);
    return value;
  }

  required(key: string): JSONValue {
    const value = this.optional(key);
    return value === undefined ? refuse(`the key "${key}" is missing`) : value;
  }

  integer(key: string): number {
    return Number(asInteger(this.required(key)));
  }

  string(key: string): string {
    return asString(this.required(key));
  }

  /** Returns what was made of the object, unless a key is left over. */
  close<T>(result: T): T {
    const [key] = this.#left.keys();
    return key === undefined ? result : refuse(`the key "${key.slice(0, 40).replace(/\W/g, "?")}" is unknown`);
  }
}

function asString(value: JSONValue): string {
  return typeof value === "string" ? value : refuse("want a string");
}

function asArray(value: JSONValue): JSONValue[] {
  return Array.isArray(value) ? value : refuse("want an array");
}

function asDigits(value: JSONValue): string {
  return typeof value === "object" && value !== null && "digits" in value ? value.digits : refuse("want a number");
}

const WHOLE = /^-?\d{1,19}$/;

function asInteger(value: JSONValue): bigint {
  const digits = asDigits(value);
  if (WHOLE.test(digits)) {
    return BigInt(digits);
  }
  checkInteger(Number(digits), -(2 ** 53), 2 ** 53);
  return BigInt(Number(digits));
}

function asLong(value: JSONValue): bigint {
  if (typeof value !== "string") {
    return asInteger(value);
  }
  return WHOLE.test(value) ? BigInt(value) : refuse("want a long, as decimal digits");
}

function writeMessage(w: Writer, value: JSONValue): void {
  const members = new Members(value);
  const name = members.integer("name");
  checkInteger(name, 0, 255);
  w.at(name);
  for (const added of ["symbol", "time", "conn", "from"]) {
    members.optional(added);
  }
  if (members.optional("hidden") !== undefined) {
    refuse("the value is hidden, so its bytes are lost");
  }

  const type = typeOf(members);
  const id = type === Type.entityUpdate ? members.required("id") : members.optional("id");
  const body = type === Type.notify ? null : members.required("value");
  members.close(undefined);
  if (type === Type.entityUpdate) {
    writeEntityUpdate(w, name, asEntityUpdate(body, asLong(id ?? null)));
    return;
  }
  const from = w.size;
  writeValue(w, type, name, body);
  if (id !== undefined) {
    w.setId(from, asLong(id));
  }
}

function typeOf(members: Members): number {
  const word = members.string("type");
  if (word !== "custom") {
    return layouts.find((layout) => layout?.word === word)?.plain ?? refuse("the type is not a container's word");
  }
  const code = members.integer("code");
  checkInteger(code, 64, 191);
  return code;
}

function writeValue(w: Writer, type: number, name: number, value: JSONValue): void {
  switch (type) {
    case Type.list:
      w.openList(name);
      for (const field of asArray(value)) {
        writeMessage(w, field);
      }
      w.closeList(asArray(value).length);
      break;
    case Type.notify:
      w.notify(name);
      break;
    case Type.byte:
      w.byte(name, Number(asInteger(value)));
      break;
    case Type.short:
      w.short(name, Number(asInteger(value)));
      break;
    case Type.int:
      w.int(name, Number(asInteger(value)));
      break;
    case Type.long:
      w.long(name, asLong(value));
      break;
    case Type.float:
    case Type.double:
      writeFloat(w, type, name, value);
      break;
    case Type.string:
      w.string(name, asString(value));
      break;
    case Type.strings:
      w.strings(name, asArray(value).map(asString));
      break;
    case Type.map:
      writeTileMap(w, name, asTileMap(value));
      break;
    case Type.transaction:
      writeTransaction(w, name, asArray(value).map(asItem));
      break;
    default:
      w.payload(type, name, fromHex(asString(value)));
  }
}

function writeFloat(w: Writer, type: number, name: number, value: JSONValue): void {
  if (typeof value === "string" && value.startsWith("NaN")) {
    w.header(type, name, 0);
    w.raw(bitsOfNaN(value, type === Type.float ? FLOAT_NAN : DOUBLE_NAN));
  } else if (type === Type.float) {
    w.float(name, asFloat(value, parseFloat32));
  } else {
    w.double(name, asFloat(value, Number));
  }
}

function asFloat(value: JSONValue, parse: (digits: string) => number): number {
  if (value === "-0" || value === "Infinity" || value === "-Infinity") {
    return Number(value);
  }
  const number = parse(asDigits(value));
  if (!Number.isFinite(number)) {
    throw new DuskError("out-of-range", "the number is too large for its type");
  }
  return number;
}

function bitsOfNaN(text: string, usual: string): Uint8Array {
  const bits = fromHex(text === "NaN" ? usual : text.replace(/^NaN:/, ""));
  const view = new DataView(bits.buffer);
  if (2 * bits.length !== usual.length || !Number.isNaN(bits.length === 4 ? view.getFloat32(0) : view.getFloat64(0))) {
    refuse("the bits are not those of a NaN");
  }
  return bits;
}

function asTileMap(value: JSONValue): TileMap {
  const members = new Members(value);
  const width = members.integer("width");
  const height = members.integer("height");
  const layers = asArray(members.required("layers")).map(asArray);
  if (layers.some((layer) => layer.length !== width * height)) {
    throw new DuskError("bad-count", "each layer has width times height tiles");
  }
  const tiles = Int16Array.from(layers.flat(), (tile) => {
    const number = Number(asInteger(tile));
    checkInteger(number, -0x8000, 0x7fff);
    return number;
  });
  const place = { x: members.integer("x"), y: members.integer("y"), ground: members.integer("ground") };
  return members.close({ ...place, width, height, layers: layers.length, tiles });
}

function asEntityUpdate(value: JSONValue, id: bigint): EntityUpdate {
  const members = new Members(value);
  const id2 = members.optional("id2");
  return members.close({
    id,
    name: members.string("name"),
    kind: members.integer("kind"),
    x: members.integer("x"),
    y: members.integer("y"),
    image: members.integer("image"),
    step: members.integer("step"),
    id2: id2 === undefined ? undefined : asLong(id2),
  });
}

function asItem(value: JSONValue): Item {
  const members = new Members(value);
  return members.close({
    name: members.string("name"),
    count: members.integer("count"),
    cost: members.integer("cost"),
    units: members.string("units"),
  });
}

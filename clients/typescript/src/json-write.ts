import { layoutAt, Type } from "./containers.js";
import { formatFloat32 } from "./decimal.js";
import type { Message } from "./message.js";
import type { EntityUpdate, TileMap } from "./records.js";
import { toHex } from "./text.js";

/** The bits of the float and of the double that "NaN" stands for. */
export const FLOAT_NAN = "7fc00000";
export const DOUBLE_NAN = "7ff8000000000000";

/** What JSON allows in a string, but can mislead in a terminal. */
const UNSAFE = /[\u007f-\u009f\u2028\u2029\p{Bidi_Control}]/gu;

/** Returns a message in the JSON form, on one line. It converts back to exactly the same bytes. */
export function toJSON(message: Message): string {
  const parts: string[] = [];
  writeMessage(parts, message);
  return parts.join("").replace(UNSAFE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function writeMessage(parts: string[], message: Message): void {
  const { word } = layoutAt(message.wire, 0);
  parts.push(`{"type":"${word}"`);
  if (word === "custom") {
    parts.push(`,"code":${message.type}`);
  }
  parts.push(`,"name":${message.name}`);
  if (message.id !== undefined) {
    parts.push(`,"id":"${message.id}"`);
  }
  if (message.type === Type.list) {
    parts.push(',"value":[');
    for (const [i, field] of message.fields().entries()) {
      parts.push(i > 0 ? "," : "");
      writeMessage(parts, field);
    }
    parts.push("]");
  } else if (message.type !== Type.notify) {
    parts.push(',"value":', valueText(message));
  }
  parts.push("}");
}

function valueText(message: Message): string {
  switch (message.type) {
    case Type.byte:
    case Type.short:
    case Type.int:
      return String(message.asInt());
    case Type.long:
      return `"${message.asLong()}"`;
    case Type.float:
      return floatText(message, FLOAT_NAN, formatFloat32);
    case Type.double:
      return floatText(message, DOUBLE_NAN, String);
    case Type.string:
      return JSON.stringify(message.asString());
    case Type.strings:
      return JSON.stringify(message.asStrings());
    case Type.map:
      return tileMapText(message.asTileMap());
    case Type.entityUpdate:
      return entityUpdateText(message.asEntityUpdate());
    case Type.transaction:
      return JSON.stringify(message.asTransaction());
    default:
      return `"${toHex(message.asBytes())}"`;
  }
}

function floatText(message: Message, usualNaN: string, format: (value: number) => string): string {
  const value = message.asFloat();
  if (Number.isNaN(value)) {
    const bits = toHex(message.wire).slice(-usualNaN.length); // a JavaScript number need not keep them
    return bits === usualNaN ? '"NaN"' : `"NaN:${bits}"`;
  }
  if (Object.is(value, -0)) {
    return '"-0"';
  }
  return Number.isFinite(value) ? format(value) : `"${value}"`;
}

function tileMapText({ x, y, width, height, ground, layers, tiles }: TileMap): string {
  const area = width * height;
  const each = Array.from({ length: layers }, (_, i) => Array.from(tiles.subarray(i * area, (i + 1) * area)));
  return JSON.stringify({ x, y, width, height, ground, layers: each });
}

function entityUpdateText({ name, kind, x, y, image, step, id2 }: EntityUpdate): string {
  return JSON.stringify({ name, kind, x, y, image, step, id2: id2?.toString() });
}

// A function for each container, which makes a message of it. Each throws if the container can't hold the value.

import { copyOf, layouts, Type } from "./containers.js";
import { checkInteger, DuskError } from "./error.js";
import { Message } from "./message.js";
import {
  type EntityUpdate,
  type Item,
  type TileMap,
  writeEntityUpdate,
  writeTileMap,
  writeTransaction,
} from "./records.js";
import { endOf, MAX_DEPTH } from "./scan.js";
import { encode, type Writer } from "./writer.js";

/** Returns the message of this name that write makes. */
export function build(name: number, write: (w: Writer) => void): Message {
  checkInteger(name, 0, 255);
  const wire = encode(undefined, (w) => {
    w.allowsLoneSurrogates = true;
    write(w);
  });
  return new Message(wire);
}

export function notify(name: number): Message {
  return build(name, (w) => w.notify(name));
}

export function byte(name: number, value: number): Message {
  return build(name, (w) => w.byte(name, value));
}

export function short(name: number, value: number): Message {
  return build(name, (w) => w.short(name, value));
}

export function int(name: number, value: number): Message {
  return build(name, (w) => w.int(name, value));
}

export function long(name: number, value: bigint): Message {
  return build(name, (w) => w.long(name, value));
}

export function float(name: number, value: number): Message {
  return build(name, (w) => w.float(name, value));
}

export function double(name: number, value: number): Message {
  return build(name, (w) => w.double(name, value));
}

export function string(name: number, value: string): Message {
  return build(name, (w) => w.string(name, value));
}

export function strings(name: number, value: readonly string[]): Message {
  return build(name, (w) => w.strings(name, value));
}

export function bytes(name: number, value: Uint8Array): Message {
  return build(name, (w) => w.payload(Type.bytes, name, value));
}

/** Returns a message of a custom type, whose code is from 64 to 191. */
export function custom(name: number, code: number, payload: Uint8Array): Message {
  if (layouts[code]?.word !== "custom" || layouts[code].plain !== code) {
    throw new DuskError("wrong-type", "a custom type's code is from 64 to 191", [name]);
  }
  return build(name, (w) => w.payload(code, name, payload));
}

export function tileMap(name: number, value: TileMap): Message {
  return build(name, (w) => writeTileMap(w, name, value));
}

export function entityUpdate(name: number, value: EntityUpdate): Message {
  return build(name, (w) => writeEntityUpdate(w, name, value));
}

export function transaction(name: number, items: readonly Item[]): Message {
  return build(name, (w) => writeTransaction(w, name, items));
}

export function list(name: number, fields: readonly Message[]): Message {
  return build(name, (w) => {
    w.openList(name);
    for (const field of fields) {
      if (field.type === Type.list) {
        endOf(field.wire, 0, MAX_DEPTH - 1); // throws if it nests too deep to go inside another
      }
      w.raw(field.wire);
    }
    w.closeList(fields.length);
  });
}

/** Returns the entity variant of a message, with this id. */
export function withId(message: Message, id: bigint): Message {
  return build(message.name, (w) => {
    w.raw(message.wire);
    w.setId(0, id);
  });
}

/** Returns a message under another name. */
export function withName(message: Message, name: number): Message {
  checkInteger(name, 0, 255);
  const wire = copyOf(message.wire);
  wire[1] = name;
  return new Message(wire);
}

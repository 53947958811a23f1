// A batch is a list whose fields are top-level messages again. Each is held to all that it would be on its own.

import { readRepeated } from "./collections.js";
import { MAX_ITEMS } from "./containers.js";
import { checkLength, DuskError } from "./error.js";
import { Message } from "./message.js";
import type { MessageType, Sender } from "./protocol.js";
import { Reader } from "./reader.js";
import { MAX_DEPTH, pathTo } from "./scan.js";
import type { Writer } from "./writer.js";

/** What a schema allows in its batches. A name that it doesn't have is allowed. */
export interface BatchRules {
  readonly messages: readonly MessageType<unknown>[];
  /** The names of calls, and of netcode's own messages. */
  readonly standAlone: readonly number[];
}

function checkMember(r: Reader, from: Sender, rules: BatchRules): void {
  const start = r.pos;
  const name = r.peekName();
  r.current = start;
  if (rules.standAlone.includes(name)) {
    throw new DuskError("wrong-type", "a call, or a message of netcode, can't be inside another");
  }
  const named = rules.messages.filter((type) => type.name === name);
  if (named.length === 0) {
    r.skip();
    return;
  }
  const [first, second] = named.filter((type) => from === "either" || type.from === "either" || type.from === from);
  if (first === undefined) {
    throw new DuskError("wrong-type", `the ${from} doesn't send ${named[0]?.label}`);
  }

  // Where the sender isn't known, a name that has a type for each side may have either.
  const { depthLeft } = r;
  try {
    first.read(r, first.from === "either" ? from : first.from);
  } catch (error) {
    if (second === undefined || second.role === "batch") {
      throw error;
    }
    r.pos = start;
    r.depthLeft = depthLeft;
    second.read(r, second.from);
  }
}

export function readBatch(r: Reader, from: Sender, rules: BatchRules, max: number = MAX_ITEMS): Message[] {
  const member = (): Message => {
    const start = r.pos;
    checkMember(r, from, rules);
    return new Message(r.copy(), start, r.pos);
  };
  return readRepeated(r, member, max);
}

export function writeBatch(
  w: Writer,
  name: number,
  members: readonly Message[],
  from: Sender,
  rules: BatchRules,
  max: number = MAX_ITEMS,
): void {
  w.at(name);
  checkLength(members.length, max);
  for (const { wire } of members) {
    const r = new Reader(wire, 0, MAX_DEPTH - 1);
    try {
      checkMember(r, from, rules);
    } catch (error) {
      throw error instanceof DuskError
        ? new DuskError(error.code, error.detail, [name, ...pathTo(wire, r.current)])
        : error;
    }
  }
  w.openList(name);
  for (const { wire } of members) {
    w.raw(wire);
  }
  w.closeList(members.length);
}

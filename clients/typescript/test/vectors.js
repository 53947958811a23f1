// What the runners of the conformance suite share. docs/vectors/README.md describes the suite.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Message, toHex } from "../build/src/index.js";

/** Returns the lines of a file of the suite, parsed. */
export function vectors(file) {
  const lines = readFileSync(new URL(`../../../docs/vectors/${file}`, import.meta.url), "utf8")
    .trim()
    .split("\n");
  assert.ok(lines.length > 0);
  return lines.map((line) => JSON.parse(line));
}

/** Returns a field of an object by the schema's name. It may be a member of a oneof. */
function field(object, name) {
  const property = name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return object[property] ?? Object.values(object).find((value) => value?.case === property)?.value;
}

function spell(scalar) {
  if (scalar instanceof Message) {
    return toHex(scalar.wire);
  }
  return scalar instanceof Uint8Array ? toHex(scalar) : String(scalar);
}

/** Holds a value of a generated type to the suite's spelling of it. */
export function assertValue(got, want, path, tolerance = 0) {
  if (want === null) {
    assert.equal(got, undefined, path);
  } else if (typeof want === "string") {
    assert.equal(spell(got), want, path);
  } else if (typeof want === "number" && tolerance > 0) {
    assert.ok(Math.abs(got - want) <= tolerance, `${path}: want ${want}, got ${got}`);
  } else if (typeof want !== "object") {
    assert.equal(got, want, path);
  } else if (Array.isArray(want) || got instanceof Map) {
    const members = new Map([...got.entries()].map(([key, member]) => [spell(key), member]));
    assert.deepEqual([...members.keys()].sort(), Object.keys(want).sort(), path);
    for (const [key, member] of members) {
      assertValue(member, want[key], `${path}[${key}]`, tolerance);
    }
  } else {
    for (const [name, member] of Object.entries(want)) {
      assertValue(field(got, name), member, `${path}.${name}`, tolerance);
    }
  }
}

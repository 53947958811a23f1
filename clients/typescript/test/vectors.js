import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** Returns the lines of a file of the conformance suite, parsed. */
export function vectors(file) {
  const lines = readFileSync(new URL(`../../../docs/vectors/${file}`, import.meta.url), "utf8")
    .trim()
    .split("\n");
  assert.ok(lines.length > 0);
  return lines.map((line) => JSON.parse(line));
}

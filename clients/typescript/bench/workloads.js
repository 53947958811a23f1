// The stats and the inventory of Go's benchmark, with the same shapes and ranges.

import { newStats } from "./generated/bench.dusk.js";

const MESSAGES = 512;
const ITEMS = 40;
const UNITS = ["gp", "silver", "copper", "gems"];

let seed = 1;

/** Returns a whole number below a limit, from a sequence that is the same in every run. */
function below(limit) {
  seed = (seed * 48271) % 0x7fffffff;
  return seed % limit;
}

function word() {
  return String.fromCharCode(...Array.from({ length: 3 + below(7) }, () => "a".charCodeAt(0) + below(26)));
}

function randomStats() {
  const draw = {
    number: () => below(5001),
    bigint: () => BigInt(below(2 ** 20) * 2 ** 20 + below(2 ** 20)),
    string: word,
  };
  return Object.fromEntries(Object.entries(newStats()).map(([name, zero]) => [name, draw[typeof zero]()]));
}

function randomItem() {
  return { name: word(), count: 1 + below(99), cost: below(5001), units: UNITS[below(UNITS.length)] };
}

export const stats = Array.from({ length: MESSAGES }, randomStats);
export const inventories = Array.from({ length: MESSAGES }, () => Array.from({ length: ITEMS }, randomItem));

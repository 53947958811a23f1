import assert from "node:assert/strict";
import { test } from "node:test";
import { race, shop } from "../../build/programs/manual-network.js";
import { url } from "./bed.js";

test("the manual's code runs", async () => {
  const shown = [];
  await shop(url, (text) => shown.push(text));
  await race(url, (text) => shown.push(text));
  assert.deepEqual(shown, ["30 gold short", "ada is at the start", "ada is at 1"]);
});

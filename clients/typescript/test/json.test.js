import assert from "node:assert/strict";
import { test } from "node:test";
import { fromHex, fromJSON, parse, string, toHex, toJSON } from "../build/src/index.js";
import { vectors } from "./vectors.js";

test("the suite's messages convert both ways", () => {
  for (const { label, hex, json } of vectors("messages.jsonl")) {
    assert.deepEqual(JSON.parse(toJSON(parse(fromHex(hex)))), json, label);
    assert.equal(toHex(fromJSON(JSON.stringify(json)).wire), hex, label);
  }
});

test("input is read exactly, however it is spelled", () => {
  for (const [text, hex] of [
    ['{"value":9007199254740993,"name":1,"type":"long"}', "04010020000000000001"],
    ['\ufeff { "type":"int", "name":1.0, "value":1e3, "time":null, "from":{"a":[true]} }\r\n', "0301000003e8"],
    ['{"type":"float","name":0,"value":7.038531e-26}', "050015ae43fd"],
    ['{"type":"float","name":0,"value":"NaN:7f800001"}', "05007f800001"],
  ]) {
    assert.equal(toHex(fromJSON(text).wire), hex);
  }
});

test("bad input is refused", () => {
  for (const [text, code] of [
    ['{"type":"notify","name":1,"name":2}', "syntax"],
    ['{"type":"notify","name":1,"__proto__":{}}', "syntax"],
    ['{"type":"notify","name":1,"value":0}', "syntax"],
    ['{"type":"notify","name":1}{}', "syntax"],
    ['{"type":"string","name":1,"hidden":true}', "syntax"],
    ['{"type":"string","name":1,"value":"a', "syntax"],
    ['{"type":"int","name":1}', "syntax"],
    ['{"type":"float","name":1,"value":"NaN:00000000"}', "syntax"],
    ['{"type":"float","name":1,"value":1e39}', "out-of-range"],
    ['{"type":"byte","name":1,"value":128}', "out-of-range"],
    ['{"type":"notify","name":256}', "out-of-range"],
    ["[".repeat(1e6), "too-deep"],
  ]) {
    assert.throws(() => fromJSON(text), { code }, text.slice(0, 60));
  }
});

test("output is safe in a terminal", () => {
  const expected = String.raw`{"type":"string","name":0,"value":"\u001b\u007f\u009b\u2028\u202e\ud83d"}`;
  assert.equal(toJSON(string(0, "\x1b\x7f\x9b\u2028\u202e\ud83d")), expected);
});

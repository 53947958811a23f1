import assert from "node:assert/strict";
import { test } from "node:test";
import * as dusk from "../build/src/index.js";

const { fromHex, toHex } = dusk;

function nested(depth) {
  return fromHex(`${"00000001".repeat(depth - 1)}00000000`);
}

test("constructors write the examples of the wire format", () => {
  for (const [message, hex] of [
    [dusk.notify(1), "0101"],
    [dusk.withId(dusk.byte(11, 110), 195n), "0a0b00000000000000c36e"],
    [dusk.list(0, [dusk.string(3, "ada")]), "0000000106030003616461"],
    [dusk.withId(dusk.list(9, [dusk.int(0, 4)]), 5n), "080900010300000000040000000000000005"],
    [dusk.custom(2, 128, fromHex("abcd")), "800202abcd"],
    [dusk.string(0, "\0\u{1f600}"), "06000008c080eda0bdedb880"],
  ]) {
    assert.equal(toHex(message.wire), hex);
  }
});

test("a value that its container can't hold is refused, with its name", () => {
  for (const [make, code] of [
    [() => dusk.byte(7, 128), "out-of-range"],
    [() => dusk.int(7, 1.5), "out-of-range"],
    [() => dusk.long(7, 1n << 63n), "out-of-range"],
    [() => dusk.string(7, "é".repeat(32768)), "too-large"],
    [() => dusk.list(7, new Array(32768).fill(dusk.notify(0))), "bad-count"],
    [() => dusk.custom(7, 34, fromHex("")), "wrong-type"],
    [() => dusk.withId(dusk.transaction(7, []), 1n), "wrong-type"],
    [() => dusk.list(7, [dusk.parse(nested(1000), { maxDepth: 1000 })]), "too-deep"],
  ]) {
    assert.throws(make, (error) => error.code === code && error.path[0] === 7);
  }
});

test("accessors take any integer that fits, and no other type", () => {
  const fields = [dusk.short(1, -2), dusk.long(1, 3n), dusk.long(2, 1n << 60n)];
  const message = dusk.list(0, fields);
  assert.equal(message.field(1).asInt(), -2);
  assert.equal(message.field(1).asLong(), -2n);
  assert.equal(message.field(3), undefined);
  assert.throws(() => message.field(2).asInt(), { code: "out-of-range" });
  assert.throws(() => message.field(1).asString(), { message: "dusk: in 1: wrong-type: want string, found short" });
  assert.throws(() => message.field(1).asBytes(), { code: "wrong-type" });
  assert.throws(() => message.field(1).fields(), { code: "wrong-type" });
});

test("a message outlives the buffer that it was parsed from", () => {
  const input = Buffer.from("0600000161", "hex");
  const message = dusk.parse(input);
  input.fill(0);
  assert.equal(message.asString(), "a");
});

test("encoding goes on after a message's buffer has been transferred", () => {
  const { buffer } = dusk.notify(1).wire;
  structuredClone(buffer, { transfer: [buffer] });
  assert.equal(toHex(dusk.notify(2).wire), "0102");
});

test("an error has its byte and path", () => {
  assert.throws(() => dusk.parse(fromHex("000f000106160001ff")), {
    message: "dusk: byte 8, in 15/22: bad-string: not modified UTF-8",
  });
  assert.throws(() => dusk.parse(fromHex("01010000")), { code: "trailing", detail: "2 more after the message" });
});

test("the limits hold", () => {
  dusk.parse(nested(64));
  assert.throws(() => dusk.parse(nested(65)), { code: "too-deep" });
  assert.throws(() => dusk.parse(nested(1001), { maxDepth: 1e9 }), { code: "too-deep" });
  assert.throws(() => dusk.parse(fromHex("00007fff"), { maxSize: 1000 }), { code: "too-large" });
});

test("a stream gives each message as soon as it is whole, however it is cut", () => {
  const sent = [dusk.strings(1, ["a", "é"]), dusk.withId(dusk.list(2, [dusk.notify(3)]), 4n), dusk.notify(5)];
  const reader = new dusk.StreamReader();
  for (const message of sent) {
    for (const byte of message.wire) {
      assert.equal(reader.next(), undefined);
      reader.push(Uint8Array.of(byte));
    }
    assert.equal(toHex(reader.next().wire), toHex(message.wire));
  }
  reader.end();
});

test("a stream's errors count from its start, and stay", () => {
  const reader = new dusk.StreamReader();
  reader.push(fromHex("010100020001"));
  assert.equal(reader.next().name, 1);
  assert.equal(reader.next(), undefined);
  assert.throws(() => reader.end(), { code: "truncated", offset: 6 });
  reader.push(fromHex("3f"));
  assert.throws(() => reader.next(), { code: "unknown-type", offset: 6, path: [2] });
  assert.throws(() => reader.next(), { code: "unknown-type" });
});

import assert from "node:assert/strict";
import { test } from "node:test";
import * as kitchen from "../build/generated/kitchen.dusk.js";
import * as dusk from "../build/src/index.js";

const { MsgOrderFromClient, newBounded, newDish, newOptionals } = kitchen;

test("a mirror takes no input that can hold a secret", () => {
  const mirror = new dusk.Mirror(kitchen);
  assert.throws(() => mirror.input(kitchen.MsgToken, new Uint8Array(4)), /token can hold a secret/);
  assert.deepEqual(mirror.pending(kitchen.MsgToken), []);
});

test("a value that breaks the schema is refused, with its path", () => {
  const cycle = kitchen.newTree();
  cycle.next = cycle;
  assert.throws(() => kitchen.MsgTree.encode(cycle), { code: "too-deep" });
  for (const [type, value, code, path] of [
    [kitchen.MsgBounded, newBounded({ level: 100 }), "out-of-range", [3, 0]],
    [kitchen.MsgBounded, newBounded({ level: 1.5 }), "out-of-range", [3, 0]],
    [kitchen.MsgBounded, newBounded({ heat: Number.NaN }), "out-of-range", [3, 1]],
    [kitchen.MsgBounded, newBounded({ name: "ééééa" }), "out-of-range", [3, 2]],
    [kitchen.MsgBounded, newBounded({ rolls: [1, 7] }), "out-of-range", [3, 4]],
    [kitchen.MsgBounded, newBounded({ dishes: [newDish({ serves: 40000 })] }), "out-of-range", [3, 6, 0, 1]],
    [kitchen.MsgBounded, newBounded({ big: 5 }), "out-of-range", [3, 9]],
    [kitchen.MsgOptionals, newOptionals({ key: new Uint8Array(3) }), "bad-count", [2, 7]],
    [kitchen.MsgOptionals, newOptionals({ prize: { case: "silver", value: 1 } }), "wrong-type", [2, 8]],
    [kitchen.MsgAim, kitchen.newPose({ yaw: 360 }), "out-of-range", [21]],
    [kitchen.MsgChat, "\ud83d", "bad-string", [9]],
    [kitchen.MsgCourse, [dusk.int(9, 1)], "wrong-type", [32, 9]],
  ]) {
    assert.throws(() => type.encode(value), { code, path });
  }
});

test("an error in the input has its byte and path", () => {
  assert.throws(() => kitchen.MsgBounded.decode(dusk.list(3, [dusk.short(0, 100)])), {
    message: "dusk: byte 4, in 3/0: out-of-range: want 1 to 99",
  });
  const descending = dusk.list(6, [dusk.int(0, 2), dusk.string(1, ""), dusk.int(0, 1), dusk.string(1, "")]);
  assert.throws(() => kitchen.MsgOptionals.decode(dusk.list(2, [descending])), { code: "syntax", offset: 18 });
  assert.throws(() => kitchen.MsgKeywords.decode(dusk.fromHex("000400010300000000")), { code: "truncated" });
});

test("text of every short length comes back", () => {
  for (let length = 0; length <= 70; length++) {
    const text = String.fromCharCode(...Array.from({ length }, (_, i) => 40 + i));
    for (const sent of [text, `${text}é`, `\0${text}`]) {
      assert.equal(kitchen.MsgChat.decode(kitchen.MsgChat.encode(sent)), sent);
    }
  }
});

test("what is kept of a message shares one copy of it", () => {
  const input = Buffer.from(dusk.list(12, [dusk.notify(98), dusk.notify(99)]).wire);
  const batch = dusk.list(32, [dusk.notify(98), dusk.notify(99)]);
  const kept = [MsgOrderFromClient.decode(input).$unknown, kitchen.MsgCourse.decode(batch)];
  input.fill(0);
  for (const [first, second] of kept) {
    assert.deepEqual([first.name, second.name], [98, 99]);
    assert.equal(first.wire.buffer, second.wire.buffer);
  }
});

test("a small message doesn't keep a large one's memory alive", () => {
  const large = kitchen.MsgScalars.encode(kitchen.newScalars({ blob: new Uint8Array(1 << 20) }));
  assert.notEqual(kitchen.MsgChat.encode("hi").buffer, large.buffer);
});

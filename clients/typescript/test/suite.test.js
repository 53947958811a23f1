import assert from "node:assert/strict";
import { test } from "node:test";
import * as game from "../build/generated/game.dusk.js";
import * as kitchen from "../build/generated/kitchen.dusk.js";
import * as party from "../build/generated/party.dusk.js";
import * as dusk from "../build/src/index.js";
import { assertValue, vectors } from "./vectors.js";

const { Composer, fromHex, Huffman, Parser, toHex } = dusk;

function readAll(p, code) {
  const all = [];
  while (!p.atEnd) {
    all.push(code.read(p));
  }
  return all;
}

function writeAll(c, code, values) {
  for (const value of values) {
    code.write(c, value);
  }
  return toHex(c.payload());
}

test("bad input", () => {
  const codes = { string: "bad-string", count: "bad-count" };
  for (const { label, hex, error } of vectors("bad.jsonl")) {
    assert.throws(() => dusk.parse(fromHex(hex)), { code: codes[error] ?? error.replace(" ", "-") }, label);
  }
});

test("packed payloads", () => {
  const methods = {
    Bool: (v) => ({ method: "bool", value: v.int === 1 }),
    Bits: (v) => ({ method: "bits", args: [v.width] }),
    SignedBits: (v) => ({ method: "signedBits", args: [v.width] }),
    Uvarint: () => ({ method: "uvarint" }),
    Varint: () => ({ method: "varint" }),
    Small: () => ({ method: "small" }),
    SignedSmall: () => ({ method: "signedSmall" }),
    IntIn: (v) => ({ method: "intIn", args: [v.min ?? 0, v.max] }),
    Float64: () => ({ method: "float64" }),
    FloatIn: (v) => ({ method: "floatIn", args: [v.min ?? 0, v.max, v.step] }),
    String: () => ({ method: "string" }),
    StringIn: (v) => ({ table: new dusk.StringTable(v.table) }),
  };
  for (const { label, hex, values } of vectors("packed.jsonl")) {
    const c = new Composer();
    const p = new Parser(fromHex(hex));
    for (const v of values) {
      const { method, table, args = [], value = v.int ?? v.float ?? v.text } = methods[v.as](v);
      if (table) {
        table.write(c, value);
      } else {
        c[method](value, ...args);
      }
      assert.equal(String(table ? table.read(p) : p[method](...args)), String(value), label);
    }
    p.close();
    assert.equal(toHex(c.payload()), hex, label);
  }
});

test("string tables", () => {
  for (const { label, entries, max_entries: maxEntries, max_bytes: maxBytes, payloads } of vectors("tables.jsonl")) {
    const fixed = entries && new dusk.StringTable(entries);
    const sender = fixed ?? new dusk.StringSender({ maxEntries, maxBytes });
    const receiver = fixed ?? new dusk.StringReceiver({ maxEntries, maxBytes });
    for (const { texts, hex, lost, acknowledged, error } of payloads) {
      const read = () => readAll(new Parser(fromHex(hex)), receiver);
      if (error) {
        assert.throws(read, { code: error }, label);
        continue;
      }
      const c = new Composer();
      assert.equal(writeAll(c, sender, texts), hex, label);
      if (!lost) {
        assert.deepEqual(read(), texts, label);
      }
      if (acknowledged) {
        sender.acknowledge(sender.taught(c));
      }
    }
  }
});

test("Huffman codes", () => {
  for (const { label, counts, symbols, hex, error } of vectors("huffman.jsonl")) {
    const p = new Parser(fromHex(hex));
    const read = () => readAll(p, Huffman.readCode(p));
    if (error) {
      assert.throws(read, { code: error }, label);
      continue;
    }
    assert.deepEqual(read(), symbols, label);
    const c = new Composer();
    const code = Huffman.fromCounts(counts.map(BigInt));
    code.writeCode(c);
    assert.equal(writeAll(c, code, symbols), hex, label);
  }
});

test("generated types", () => {
  for (const { label, from, name, hex, value, again } of vectors("types.jsonl")) {
    const type = kitchen.messages.find((type) => type.name === name && [from, "either"].includes(type.from));
    const decode = () => type.decode(fromHex(hex), { from });
    if (again === "refused") {
      assert.throws(decode, dusk.DuskError, label);
      continue;
    }
    assertValue(decode(), value, label);
    assert.equal(toHex(type.encode(decode())), again, label);
  }
});

test("sums", () => {
  for (const { schema, fingerprint, kinds } of vectors("sums.jsonl")) {
    const module = { game, party }[schema];
    assert.equal(module.protocol.fingerprint, fingerprint);
    assert.deepEqual(
      module.kinds.map(({ label, number, sums }) => ({ name: label, number, sums })),
      kinds,
    );
  }
});

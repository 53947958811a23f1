import assert from "node:assert/strict";
import { isNativeAccelerationEnabled, Packr } from "msgpackr";
import { MsgInventory, MsgStats } from "./generated/bench.dusk.js";
import { bench as pb } from "./generated/bench.pb.js";
import { inventories, stats } from "./workloads.js";

const WARM_UP_ROUNDS = 20;
const ROUNDS = 101;
const TURN_NANOSECONDS = 5e6;

// A codec has the two calls that are timed. One whose values aren't the workload's own converts them with from and to.

function duskmsg(type) {
  return { encode: (value) => type.encode(value), decode: (bytes) => type.decode(bytes) };
}

function protobufjs(type, from, to) {
  return { encode: (value) => type.encode(value).finish(), decode: (bytes) => type.decode(bytes), from, to };
}

/** Both ends share the records' keys, which is msgpackr's fastest way. */
function msgpackr(from, to) {
  const packr = new Packr({ structures: [] });
  return { encode: (value) => packr.pack(value), decode: (bytes) => packr.unpack(bytes), from, to };
}

const withNumberCash = (value) => ({ ...value, cash: Number(value.cash) });
const withBigIntCash = (value) => ({ ...value, cash: BigInt(String(value.cash)) });

const workloads = {
  stats: {
    values: stats,
    codecs: [
      duskmsg(MsgStats),
      protobufjs(pb.Stats, withNumberCash, (value) => withBigIntCash(pb.Stats.toObject(value, { defaults: true }))),
      msgpackr(withNumberCash, withBigIntCash),
    ],
  },
  inventory: {
    values: inventories,
    codecs: [
      duskmsg(MsgInventory),
      protobufjs(
        pb.Inventory,
        (items) => ({ items }),
        (value) => pb.Inventory.toObject(value, { defaults: true }).items,
      ),
      msgpackr(),
    ],
  },
};

/** Checks a codec on every value, and returns its two jobs. It gets to encode the objects that it makes itself. */
function prepare({ encode, decode, from = (value) => value, to = (value) => value }, values) {
  const encoded = values.map((value) => Buffer.from(encode(from(value))));
  const decoded = encoded.map((bytes) => decode(bytes));
  assert.deepEqual(decoded.map(to), values);
  return { encode: { call: encode, inputs: decoded }, decode: { call: decode, inputs: encoded } };
}

function processorTime() {
  const { user, system } = process.cpuUsage();
  return 1000 * (user + system);
}

/** Runs a job for a turn, and returns the nanoseconds for each message. Its results are kept, as a game's would be. */
function takeTurn({ call, inputs }) {
  const results = new Array(16);
  const start = processorTime();
  let count = 0;
  let spent = 0;
  while (spent < TURN_NANOSECONDS) {
    for (const input of inputs) {
      results[count % results.length] = call(input);
      count++;
    }
    spent = processorTime() - start;
  }
  return spent / count;
}

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}

/** Has jobs take turns, and returns the median time of each. */
function race(jobs) {
  const rounds = Array.from({ length: WARM_UP_ROUNDS + ROUNDS }, () => jobs.map(takeTurn)).slice(WARM_UP_ROUNDS);
  return jobs.map((_, i) => median(rounds.map((round) => round[i])));
}

console.log(`Node ${process.version}; msgpackr's native addon is ${isNativeAccelerationEnabled ? "on" : "off"}\n`);
console.log("| case | ns | protobufjs | ratio | msgpackr | ratio |\n|---|--:|--:|--:|--:|--:|");
for (const [workload, { values, codecs }] of Object.entries(workloads)) {
  const prepared = codecs.map((codec) => prepare(codec, values));
  for (const job of ["encode", "decode"]) {
    const [ours, ...peers] = race(prepared.map((jobs) => jobs[job]));
    const cells = peers.map((time) => `${time.toFixed(0)} | ${(time / ours).toFixed(1)}`);
    console.log(`| ${job} ${workload} | ${ours.toFixed(0)} | ${cells.join(" | ")} |`);
  }
}

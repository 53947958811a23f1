import assert from "node:assert/strict";
import { test } from "node:test";
import { CallBuy, CallSell, MsgBatch, MsgCount, MsgOrder, MsgSay } from "../../build/generated/track.dusk.js";
import { failureOf, Phrases, parse } from "../../build/src/index.js";
import { logIn, until } from "./bed.js";

test("typed messages go both ways, until the handler is removed", async (t) => {
  const player = await logIn(t);
  const counts = [];
  const remove = player.client.on(MsgCount, (count) => counts.push(count));
  assert.ok(player.client.send(MsgCount, 7));
  await player.reply("report");
  remove();
  player.client.send(MsgCount, 8);
  assert.throws(() => player.client.send(MsgCount, -1), { code: "out-of-range" });
  assert.equal(await player.reply("report"), "ada: 0 resumes, 0 invalid");
  assert.deepEqual(counts, [7]);
});

test("an invalid message and a handler that throws are reported, and end nothing", async (t) => {
  const player = await logIn(t);
  const counts = player.collect(MsgCount);
  player.client.on(MsgSay, () => assert.fail("on purpose"));
  player.order("invalid");
  await player.reply("report");
  const codes = player.errors.splice(0).map((error) => error.code);
  assert.deepEqual(codes, ["out-of-range", "ERR_ASSERTION"]);
  assert.deepEqual([counts, player.events], [[], ["join"]]);
});

test("a query is answered or declined", async (t) => {
  const answers = [["red", "onward"], undefined, ["green", "onward"]];
  const query = async ([first]) => {
    assert.equal(first.timeout, 120_000);
    return answers.shift();
  };
  const player = await logIn(t, { query });
  assert.equal(await player.reply("ask"), "red, onward");
  assert.equal(await player.reply("ask"), "declined");
  assert.equal(await player.reply("ask"), "declined");
  assert.equal(player.errors.pop().code, "answer");
  assert.equal(await (await logIn(t)).reply("ask"), "declined");
});

test("pings are answered, and the round trip is timed", async (t) => {
  const pings = [];
  const { session } = await logIn(t, { trace: (message, sent) => message.name === 1 && pings.push(sent) });
  await until(() => pings.length >= 4);
  assert.deepEqual(pings.slice(0, 4), [false, true, false, true]);
  assert.ok(session.rtt > 0);
});

test("a call has a result, a failure or an error", async (t) => {
  const { client } = await logIn(t);
  const [bought, tooDear, unhandled] = await Promise.allSettled([
    client.call(CallBuy, { price: 5 }),
    client.call(CallBuy, { price: 40 }),
    client.call(CallSell, { price: 1 }),
  ]);
  assert.equal(bought.value.name, "sword");
  assert.equal(failureOf(CallBuy, tooDear.reason).missing, 30);
  assert.equal(unhandled.reason.code, "unhandled");
  assert.equal(failureOf(CallSell, tooDear.reason), undefined);
});

test("a call with no reply ends at its deadline, its signal or the session's end", async (t) => {
  const { client } = await logIn(t);
  await assert.rejects(client.call(CallBuy, { price: 0 }, { timeout: 5 }), { code: "deadline" });
  await assert.rejects(client.call(CallBuy, { price: 0 }, { signal: AbortSignal.timeout(5) }), {
    name: "TimeoutError",
  });
  const pending = client.call(CallBuy, { price: 0 });
  client.quit();
  await assert.rejects(pending, { code: "closed" });
  await assert.rejects(client.call(CallBuy, { price: 5 }), { code: "lost" });
});

test("a batch goes to the handlers of its members, unless it has its own", async (t) => {
  const player = await logIn(t);
  const counts = player.collect(MsgCount);
  assert.equal(await player.reply("batch", "together"), "together");
  assert.deepEqual(counts, [1]);

  const batches = player.collect(MsgBatch);
  player.client.send(MsgBatch, [parse(MsgCount.encode(2)), parse(MsgOrder.encode({ verb: "batch", text: "whole" }))]);
  await until(() => batches.length > 0);
  assert.equal(MsgSay.decode(batches[0][1]), "whole");
  assert.deepEqual(counts, [1, 2]);
});

test("a phrase comes as a string, translated if that fits the schema", async (t) => {
  const types = new Set();
  const plain = await logIn(t, { phrases: new Phrases(), trace: (message) => types.add(message.type) });
  assert.equal(await plain.reply("phrase", "{Bo}"), "{Bo} has 3 coins.");
  assert.ok(types.has(68), "it was sent as a phrase");

  const phrases = new Phrases({ "{player} has {count} coins.": "{count} Münzen hat {player}, ja {player}." });
  const german = await logIn(t, { phrases });
  assert.equal(await german.reply("phrase", "Bo"), "3 Münzen hat Bo, ja Bo.");
  assert.equal(await german.reply("phrase", "o".repeat(60)), `${"o".repeat(60)} has 3 coins.`);
});

test("a server that quits gives its reason, and the session doesn't resume", async (t) => {
  const player = await logIn(t);
  player.order("quit", "Closing time.");
  assert.equal((await player.session.ended).reason, "Closing time.");
  assert.deepEqual(player.events, ["join", "leave"]);
  assert.equal(player.client.send(MsgCount, 1), false);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { CallBuy, KindRunner, MSG_AUTH, MsgCount } from "../../build/generated/track.dusk.js";
import { HeldClock, logIn, racer, roomOf, until, Wire } from "./bed.js";

const MINUTE = 60_000;
const SERVER_KEEP = 30_000;

test("through many cuts, each message arrives once and in order", async (t) => {
  const wire = await Wire.open(t);
  const player = await logIn(t, {}, wire.url);
  const received = player.collect(MsgCount);
  const sent = [];
  const send = () => player.client.send(MsgCount, sent.push(sent.length) - 1);
  // Each cut comes while messages are on their way in both directions, and more are sent during it.
  player.client.on(MsgCount, (count) => count % 20 === 5 && wire.cut());
  player.client.onAway(send);
  while (sent.length < 200) {
    for (let i = 0; i < 20; i++) {
      send();
    }
    await until(() => received.length === sent.length && !player.session.away);
  }
  assert.match(await player.reply("report"), /^ada: [1-9]\d* resumes, 0 invalid$/);
  await until(() => received.length === sent.length);
  assert.deepEqual(received, sent);
  assert.ok(!player.events.includes("leave"));
});

test("a call that was lost on its way is answered after the resume", async (t) => {
  const wire = await Wire.open(t);
  const player = await logIn(t, {}, wire.url);
  wire.swallows = true;
  const bought = player.client.call(CallBuy, { price: 5 });
  wire.cut();
  assert.equal((await bought).name, "sword");
  assert.deepEqual(player.events, ["join", "away", "back"]);
});

test("a server that falls silent is found out", async (t) => {
  const wire = await Wire.open(t);
  const clock = new HeldClock();
  const player = await logIn(t, { clock }, wire.url);
  wire.swallows = true;
  const away = new Promise((resolve) => player.client.onAway(resolve));
  while (!player.session.away && clock.time < MINUTE) {
    clock.jump(1000);
  }
  wire.swallows = false;
  assert.equal(clock.time, 31_000);
  assert.equal((await away).code, "timeout");
  assert.equal(await player.reply("report"), "ada: 1 resumes, 0 invalid");
});

test("a quit in the middle of a resume frees the seat", async (t) => {
  const wire = await Wire.open(t);
  let quitting = false;
  const trace = ({ name }) => quitting && name === MSG_AUTH && queueMicrotask(() => ada.client.quit());
  const ada = await racer(t, { trace }, wire.url);
  const runners = (await racer(t, { player: "bo" })).mirror.view(KindRunner);
  const start = performance.now();
  quitting = true;
  wire.cut();
  await until(() => runners.size === 1);
  assert.ok(performance.now() - start < SERVER_KEEP);
});

test("with no seat, a cut ends the session", async (t) => {
  const wire = await Wire.open(t);
  const { session, events } = await logIn(t, { keep: 0 }, wire.url);
  wire.cut();
  assert.equal((await session.ended).code, "lost");
  assert.deepEqual(events, ["join", "leave"]);
});

test("a player that loses its seat logs in again, and gets back to its room", async (t) => {
  const wire = await Wire.open(t);
  const player = await racer(t, { buffer: 1000 }, wire.url);
  const first = player.client.session;
  wire.swallows = true;
  for (let i = 0; i < 200; i++) {
    player.client.send(MsgCount, i);
  }
  wire.cut();
  assert.equal((await first.ended).code, "seat-lost");
  await until(() => player.entries.length === 3 && player.mirror.synced);
  const places = player.entries.map(({ name, rejoining }) => [name, rejoining]);
  assert.deepEqual(places, [
    [roomOf(t), false],
    ["", true],
    [roomOf(t), false],
  ]);
  assert.equal(player.mirror.view(KindRunner).size, 1);
});

test("a tab whose timers fire once a minute keeps its seat", async (t) => {
  const wire = await Wire.open(t);
  const clock = new HeldClock();
  const sent = [];
  const tab = await racer(t, { clock, trace: (message, isSent) => isSent && sent.push(message.name) }, wire.url);

  for (let minutes = 0; minutes < 4; minutes++) {
    sent.length = 0;
    clock.jump(MINUTE);
    await until(() => sent.includes(1)); // it answers pings
  }

  sent.length = 0;
  clock.time += 1000;
  await racer(t, { player: "bo" });
  await until(() => tab.mirror.view(KindRunner).size === 2 && sent.includes(251)); // it acknowledges updates

  wire.cut();
  assert.equal(await tab.reply("report"), "ada: 1 resumes, 0 invalid");
  assert.deepEqual(tab.events, ["join", "away", "back"]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  KindRunner,
  KindSign,
  kinds,
  MsgAside,
  MsgShout,
  MsgStep,
  protocol,
} from "../../build/generated/track.dusk.js";
import { Mirror, Reporter, Rooms } from "../../build/src/index.js";
import { HeldClock, Player, racer, roomOf, until, url, visitor, Wire } from "./bed.js";

const ownRunner = ({ mirror }) => [...mirror.view(KindRunner)].find((runner) => runner.mine);

test("a player joins a room, and leaves it", async (t) => {
  const player = await racer(t);
  const entry = { name: roomOf(t), kind: "race", tick: 20, reason: "", rejoining: false, returning: false };
  assert.deepEqual(player.rooms.room, entry);
  assert.equal(player.mirror.peer, player.client.session.id);

  const asides = player.collect(MsgAside);
  player.order("aside", "in an envelope");
  await until(() => asides[0] === "in an envelope");

  player.rooms.leave();
  await until(() => player.rooms.room.name === "");
  assert.equal(player.mirror.view(KindRunner).size, 0);
  assert.equal(await player.reply("report"), "ada: 0 resumes, 0 invalid");
});

test("a join is refused, and the player stays where it was", async (t) => {
  const owner = visitor(t);
  owner.rooms.join({ name: "private", kind: "race", password: "barley" });
  await until(() => owner.mirror.synced);

  const guest = await racer(t);
  for (const [request, reason] of [
    [{ name: "private" }, "That is not the room's password."],
    [{ name: "é".repeat(33) }, "The room's name or password is too long."],
  ]) {
    const refused = new Promise((resolve) => guest.rooms.onRefused(resolve));
    guest.rooms.join(request);
    assert.equal((await refused).reason, reason);
  }
  assert.equal(guest.entries.length, 1);

  guest.rooms.join({ name: "private", password: "barley" });
  await until(() => guest.rooms.room.name === "private" && guest.mirror.view(KindRunner).size === 2);
});

test("a room that is interrupted is asked for again, and one that closes isn't", async (t) => {
  const player = await racer(t);
  player.order("interrupt", "Back soon.");
  await until(() => player.entries.length === 3 && player.mirror.synced);
  player.order("close", "Game over.");
  await until(() => player.entries.length === 4);
  const story = player.entries.slice(1).map(({ name, reason, rejoining }) => [name, reason, rejoining]);
  assert.deepEqual(story, [
    ["", "Back soon.", true],
    [roomOf(t), "", false],
    ["", "Game over.", false],
  ]);
});

test("after a quit between two sessions, the next login stays in the lobby", async (t) => {
  const wire = await Wire.open(t);
  const player = await racer(t, { keep: 0 }, wire.url);
  const retrying = new Promise((resolve) => player.client.onRetry(resolve));
  wire.cut();
  await retrying;
  player.client.quit();
  await player.client.dial(wire.url);
  assert.deepEqual([player.rooms.room.name, player.rooms.room.rejoining], ["", false]);
});

test("a request becomes a one-way call, which everyone hears", async (t) => {
  const players = [await racer(t), await racer(t, { player: "bo" })];
  const heard = players.map((player) => player.collect(MsgShout));
  players[1].client.send(MsgShout, "go");
  await until(() => heard.every((shouts) => shouts.length > 0));
  assert.deepEqual(heard, [["bo: go"], ["bo: go"]]);
});

test("a mirror tells of what enters, changes and leaves", async (t) => {
  const ada = await racer(t);
  const runners = ada.mirror.view(KindRunner);
  const story = [];
  runners.onEnter((runner) => story.push(`${runner.get().name} enters, mine: ${runner.mine}`));
  runners.onChange((runner, old) => story.push(`${old.x} to ${runner.get().x}`));
  runners.onLeave((runner, destroyed) => story.push(`${runner.get().name} leaves, destroyed: ${destroyed}`));

  const bo = await racer(t, { player: "bo" });
  bo.mirror.input(MsgStep, -1);
  await until(() => story.length === 2);
  bo.client.quit();
  await until(() => story.length === 3);
  assert.deepEqual(story, ["bo enters, mine: false", "0 to -1", "bo leaves, destroyed: true"]);
});

test("a Reporter joins a mirror to a client by itself", async (t) => {
  const { client } = new Player(t);
  const mirror = new Mirror({ protocol, kinds });
  new Reporter(client, mirror);
  new Rooms(client).join({ name: roomOf(t), kind: "race" });
  await client.dial(url);
  const runner = await until(() => ownRunner({ mirror }));
  mirror.input(MsgStep, 1);
  await until(() => runner.get().x === 1);
});

test("a prediction holds at every update, through a cut", async (t) => {
  const wire = await Wire.open(t);
  const player = await racer(t, {}, wire.url);
  const runner = ownRunner(player);
  const predict = () => player.mirror.pending(MsgStep).reduce((x, step) => x + step, runner.get().x);
  const predictions = new Set();
  player.mirror.view(KindRunner).onChange(() => predictions.add(predict()));
  for (let i = 0; i < 20; i++) {
    player.mirror.input(MsgStep, 1);
  }
  assert.deepEqual([runner.get().x, predict()], [0, 20]);

  await until(() => runner.get().x >= 3);
  wire.cut();
  await until(() => runner.get().x === 20 && player.events.includes("back"));
  assert.deepEqual([...predictions], [20]);
  assert.deepEqual(player.mirror.pending(MsgStep), []);
});

test("smooth moves evenly between two updates, and stops at the newest", async (t) => {
  const clock = new HeldClock();
  const watcher = await racer(t, { clock });
  const bo = await racer(t, { player: "bo" });
  const runner = await until(() => watcher.mirror.view(KindRunner).get(ownRunner(bo).id));
  bo.mirror.input(MsgStep, 1);
  await until(() => runner.get().x === 1);

  const shown = [];
  for (; runner.smooth().x < 1 && clock.time < 60_000; clock.time += 2) {
    shown.push(runner.smooth().x);
  }
  const between = shown.filter((x) => x > 0);
  assert.ok(between.length >= 9, `a tick is ten frames: ${between}`);
  for (let i = 2; i < between.length; i++) {
    assert.ok(Math.abs(between[i] - between[i - 1] - (between[1] - between[0])) < 1e-5, `${between}`);
  }
  clock.time += 1000;
  assert.equal(runner.smooth().x, 1);
});

test("a mirror creates, writes and destroys what the schema allows it", async (t) => {
  const ada = await racer(t);
  const own = ada.mirror.view(KindSign);
  const seen = (await racer(t, { player: "bo" })).mirror.view(KindSign);

  const id = own.create({ text: "start", count: 0 });
  own.write(id, (sign) => Object.assign(sign, { text: "finish" }));
  assert.equal(own.get(id), undefined);
  assert.equal(own.predicted(id).text, "finish");
  await until(() => seen.get(id)?.get().text === "finish");
  assert.equal(seen.get(id).owner, ada.mirror.peer);

  assert.throws(() => own.write(id, (sign) => sign.count++), /only the authority may write Sign.count/);
  assert.throws(() => seen.destroy(id), /only the owner may destroy/);
  own.destroy(id);
  await until(() => seen.size === 0);
});

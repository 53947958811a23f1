import assert from "node:assert/strict";
import { test } from "node:test";
import * as game from "../build/generated/game.dusk.js";
import * as party from "../build/generated/party.dusk.js";
import { DuskError, fromHex, Mirror, parse, toHex } from "../build/src/index.js";
import { assertValue, vectors } from "./vectors.js";

const TOLERANCE = 0.001;

/** Returns a function for each kind of step. */
function runner({ protocol, kinds }) {
  let time = 0;
  const mirror = new Mirror({ protocol, kinds, clock: { now: () => time } });
  const beacons = () => mirror.view(game.KindBeacon);
  const seen = [];
  for (const view of kinds.map((kind) => mirror.view(kind))) {
    view.onEnter(({ id }) => seen.push(`enter ${id}`));
    view.onChange(({ id }) => seen.push(`change ${id}`));
    view.onLeave(({ id }, destroyed) => seen.push(`${destroyed ? "destroy" : "leave"} ${id}`));
  }
  const inSight = (read) =>
    kinds
      .flatMap((kind) =>
        [...mirror.view(kind)].map((e) => ({ id: e.id, kind: kind.label, owner: e.owner, value: read(e) })),
      )
      .sort((a, b) => Number(a.id - b.id));

  return {
    wait({ ms }) {
      time += ms;
    },
    receive({ hex, events, entities, synced, pending }, place) {
      mirror.receive(parse(fromHex(hex)));
      assert.deepEqual(seen.splice(0), events, place);
      assertValue(
        inSight((e) => e.get()),
        entities,
        place,
      );
      assert.equal(mirror.synced, synced, place);
      assert.equal(mirror.pending(game.MsgThrust).length, pending, place);
    },
    refuse({ hex }, place) {
      assert.throws(() => mirror.receive(parse(fromHex(hex))), DuskError, place);
      assert.deepEqual(seen, [], place);
    },
    look({ now, shown, entities }, place) {
      const got = { now: mirror.now(), shown: mirror.shown(), entities: inSight((e) => e.smooth()) };
      assertValue(got, { now, shown, entities }, place, TOLERANCE);
    },
    flush: ({ hex }, place) => assert.equal(toHex(mirror.flush()?.wire ?? new Uint8Array()), hex, place),
    input: ({ hex }) => mirror.input(game.MsgThrust, game.MsgThrust.decode(fromHex(hex))),
    create: ({ x, id }, place) => assert.equal(beacons().create(game.newBeacon({ x })), BigInt(id), place),
    write: ({ id, x, y, likes }) => beacons().write(BigInt(id), (beacon) => Object.assign(beacon, { x, y, likes })),
    destroy: ({ id }) => beacons().destroy(BigInt(id)),
  };
}

for (const { label, schema, steps } of vectors("replication.jsonl")) {
  test(label, () => {
    const run = runner({ game, party }[schema]);
    for (const [i, step] of steps.entries()) {
      run[step.step](step, `step ${i}, ${step.step}`);
    }
  });
}

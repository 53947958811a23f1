import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { MSG_AUTH, MSG_QUIT } from "../../build/generated/track.dusk.js";
import { Refusal, string } from "../../build/src/index.js";
import { logIn, Player, until, url, Wire } from "./bed.js";

const noteOf = (session) => session.fields[0].asString();

test("a login agrees on versions and features, and carries the game's fields", async (t) => {
  const { session, events } = await logIn(t, { features: ["hats", "boots"], fields: [string(32, "hello")] });
  assert.equal(session.version, 3);
  assert.ok(session.id > 0n);
  assert.deepEqual([session.has("hats"), session.has("boots")], [true, false]);
  assert.equal(noteOf(session), "hello");
  assert.deepEqual(events, ["join"]);
});

test("a login is refused with the server's reason", async (t) => {
  await assert.rejects(logIn(t, { pass: "barley" }), { code: "refused", reason: "Wrong password.", retryAfter: 0 });
  await assert.rejects(new Player(t, { pass: "barley" }).client.redial(url), { reason: "Wrong password." });
});

test("either end refuses one that is too old", async (t) => {
  await assert.rejects(logIn(t, { protocol: { version: 1 } }), { code: "refused", retryAfter: 0 });
  await assert.rejects(logIn(t, { minVersion: 4 }), { code: "version" });
});

test("a login's questions are answered", async (t) => {
  let asked;
  const answer = async (questions) => {
    asked = questions;
    return ["blue", "onward"];
  };
  const { session } = await logIn(t, { pass: "questions", answer });
  assert.deepEqual(asked, [
    { name: 0, prompt: "Which team?", options: ["red", "blue"], hidden: false, timeout: 0 },
    { name: 1, prompt: "Your motto", options: [], hidden: true, timeout: 0 },
  ]);
  assert.equal(noteOf(session), "blue, onward");
});

test("questions with no good answer fail the login", async (t) => {
  await assert.rejects(logIn(t, { pass: "questions" }), { code: "refused", result: 3 });
  for (const answers of [undefined, ["green", "onward"], ["red"]]) {
    await assert.rejects(logIn(t, { pass: "questions", answer: () => answers }), { code: "answer" });
  }
});

test("a question is withdrawn when the connection is lost", async (t) => {
  const wire = await Wire.open(t);
  let withdrawn;
  const answer = (_, signal) => {
    withdrawn = signal;
    wire.cut();
    return new Promise(() => {});
  };
  await assert.rejects(logIn(t, { pass: "questions", answer }, wire.url), { code: "lost" });
  assert.ok(withdrawn.aborted);
});

test("a server that never replies is given up", async (t) => {
  const wire = await Wire.open(t);
  wire.swallows = true;
  await assert.rejects(logIn(t, { loginTimeout: 20 }, wire.url), { code: "timeout" });
});

test("redial comes back when it is told to, with fresh credentials, and ends at quit", async (t) => {
  const passes = ["later", "later", "sesame"];
  const { client } = new Player(t, { credentials: async () => ({ player: "ada", pass: passes.shift() }) });
  const retries = [];
  client.onRetry((cause, wait) => retries.push([cause.reason, wait >= 20]));
  client.onJoin(() => client.quit());
  await client.redial(url);
  assert.deepEqual(retries, [
    ["Not yet.", true],
    ["Not yet.", true],
  ]);
});

test("redial outlasts credentials that can't be fetched, and ends at those that are refused", async (t) => {
  const offline = new TypeError("fetch failed");
  const errors = [offline, new Refusal("Signed out.")];
  const { client } = new Player(t, { credentials: () => Promise.reject(errors.shift()) });
  const retries = [];
  client.onRetry(({ code, cause }) => retries.push([code, cause]));
  await assert.rejects(client.redial(url), { reason: "Signed out." });
  assert.deepEqual(retries, [["credentials", offline]]);
});

test("redial resolves at a quit from onLeave, whatever ended the session", async (t) => {
  const player = new Player(t);
  player.client.onJoin(() => player.order("quit", "Closing time."));
  player.client.onLeave(() => player.client.quit());
  await player.client.redial(url);
});

test("a client that walks out of a login says so, since it may have a seat by then", async (t) => {
  const sent = [];
  const trace = (message, isSent) => isSent && sent.push(message.name);
  await assert.rejects(logIn(t, { minVersion: 4, trace }), { code: "version" });
  assert.deepEqual(sent.splice(0), [MSG_AUTH, MSG_QUIT]);

  const { client } = new Player(t, { pass: "questions", answer: () => client.quit(), trace });
  await assert.rejects(client.dial(url), { code: "closed" });
  assert.deepEqual(sent, [MSG_AUTH, MSG_QUIT]);
});

test("redial falls back on another address", async (t) => {
  const player = new Player(t);
  player.client.redial(new URL("/nowhere", url), url);
  await until(() => player.client.session);
});

test("quit stops a login", async (t) => {
  const { client, events } = new Player(t);
  const dialled = client.dial(url);
  client.quit();
  await assert.rejects(dialled, { code: "closed" });
  assert.deepEqual(events, []);
  await client.dial(url);
});

test("a redirect at login is followed with the ticket alone", async (t) => {
  const { session } = await logIn(t, { pass: "elsewhere", fields: [string(32, "for the first server")] });
  assert.equal(noteOf(session), "by ticket");
});

test("redirects that go round in a circle are given up", async (t) => {
  await assert.rejects(logIn(t, { pass: "circle" }), { code: "bad-redirect" });
  await assert.rejects(logIn(t, { pass: "elsewhere", redirects: 0 }), { code: "refused" });
});

test("redial follows redirects in play, past the limit if the player speaks in each session", async (t) => {
  const player = new Player(t, { redirects: 2 });
  const notes = [];
  player.client.onJoin((session) => {
    notes.push(noteOf(session));
    if (notes.length === 4) {
      player.client.quit();
    }
    player.order("redirect", url);
  });
  await player.client.redial(url);
  assert.deepEqual(notes, ["", "by ticket", "by ticket", "by ticket"]);
});

test("a redirect to a transport that a browser lacks is an error", async (t) => {
  const player = new Player(t);
  player.client.onJoin(() => player.order("redirect", url.replace("ws:", "tcp:")));
  await assert.rejects(player.client.redial(url), { code: "bad-redirect" });
});

test("printing shows no password and no ticket", async (t) => {
  const player = await logIn(t);
  player.order("redirect", url);
  const redirect = await player.session.ended;
  assert.equal(redirect.address, url);
  assert.doesNotMatch(inspect([player.client, player.session, redirect], { depth: 9 }), /sesame|Uint8Array/);
});

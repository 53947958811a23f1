import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { CallSample, MsgChat, messages, newDish, protocol } from "../build/generated/kitchen.dusk.js";
import { Client, failureOf, fromHex, Phrases, parse, toHex } from "../build/src/index.js";
import { vectors } from "./vectors.js";

/** The longest wait between two attempts to resume. */
const BACKOFF = 2000;
const CLIENTS_OWN_FIELDS = [5, 7, 11];

function comparable(hex) {
  const message = parse(fromHex(hex));
  if (message.name !== 0) {
    return hex;
  }
  const fields = message.fields().filter(({ name }) => !CLIENTS_OWN_FIELDS.includes(name));
  return fields.map(({ wire }) => toHex(wire)).sort();
}

function outcomeOf(error) {
  const failure = failureOf(CallSample, error);
  if (failure !== undefined) {
    return `failure ${failure.why}`;
  }
  return ["unhandled", "invalid", "limit", "stale"].includes(error.code) ? "rejected" : "unknown";
}

/** Returns a function for each step that is something to do. What the client does goes to saw. */
function runner(saw, clock) {
  let client;
  let socket;
  let giveAnswers;

  class Socket {
    readyState = 1;
    bufferedAmount = 0;
    constructor(address) {
      socket = this;
      saw("dials", { address });
    }
    send(wire) {
      saw("writes", { hex: comparable(toHex(wire)) });
    }
    close() {
      this.readyState = 3;
    }
  }

  function ask(questions) {
    saw("asks", { questions: questions.map(({ prompt, options, hidden }) => ({ prompt, options, hidden })) });
    return new Promise((resolve) => {
      giveAnswers = resolve;
    });
  }

  return {
    connect({ address, player, pass }) {
      const hooks = { WebSocket: Socket, clock, answer: ask, query: ask, onError() {} };
      client = new Client({ protocol, messages, player, pass, phrases: new Phrases(), ...hooks });
      client.onJoin(({ id }) => saw("joins", { id: String(id) }));
      client.onLeave(() => saw("leaves"));
      client.onAway(() => saw("away"));
      client.onBack(() => saw("back"));
      client.on(MsgChat, (text) => saw("hears", { text }));
      client.redial(address).catch(({ reason }) => reason && saw("fails", { reason }));
    },
    call({ dish }) {
      client
        .call(CallSample, { dish: newDish({ name: dish }) })
        .then((jar) => `result ${jar.recipe}`, outcomeOf)
        .then((outcome) => saw("ends", { dish, outcome }));
    },
    receive: ({ hex }) => socket.onmessage({ data: Uint8Array.from(fromHex(hex)).buffer }),
    cut: () => socket.onclose(),
    answer: ({ answers }) => giveAnswers(answers.length > 0 ? answers : undefined),
    say: ({ text }) => client.send(MsgChat, text),
    quit: () => client.quit(),
  };
}

for (const { label, steps } of vectors("sessions.jsonl")) {
  test(label, async () => {
    const seen = [];
    const timers = new Set();
    const after = (wait, call) => {
      const timer = { wait, call };
      timers.add(timer);
      return () => timers.delete(timer);
    };
    const run = runner((step, details) => seen.push({ step, ...details }), { now: () => 0, after });
    for (const [i, { json: _, ...step }] of steps.entries()) {
      if (step.step in run) {
        run[step.step](step);
        await settle();
        continue;
      }
      const next = () => seen.findIndex((event) => event.step === step.step);
      if (step.step === "dials" && next() < 0) {
        [...timers].findLast(({ wait }) => wait <= BACKOFF).call();
        await settle();
      }
      assert.ok(next() >= 0, `step ${i}: want ${JSON.stringify(step)}`);
      const want = step.step === "writes" ? { ...step, hex: comparable(step.hex) } : step;
      assert.deepEqual(seen.splice(next(), 1), [want]);
    }
    assert.deepEqual(seen, []);
  });
}

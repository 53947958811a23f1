// The code in the network part of docs/typescript.md. A test runs it against package servertest.

import { CallBuy, KindRunner, kinds, MsgCount, MsgSay, MsgStep, messages, protocol } from "../generated/track.dusk.js";
import { Client, failureOf, Mirror, Rooms } from "../src/index.js";

type Show = (text: string) => void;

export async function shop(url: string, show: Show): Promise<void> {
  const client = new Client({ protocol, messages, player: "ada", pass: "sesame" });
  client.on(MsgSay, (text) => show(text));
  await client.dial(url);
  client.send(MsgCount, 7);

  try {
    const item = await client.call(CallBuy, { price: 40 }, { timeout: 5000 });
    show(`bought a ${item.name}`);
  } catch (error) {
    const shortfall = failureOf(CallBuy, error);
    show(shortfall ? `${shortfall.missing} gold short` : String(error));
  }
  client.quit();
}

export async function race(url: string, show: Show): Promise<void> {
  const client = new Client({ protocol, messages, player: "ada", pass: "sesame" });

  const mirror = new Mirror({ protocol, kinds });
  const runners = mirror.view(KindRunner);
  runners.onEnter((runner) => show(`${runner.get().name} is at the start`));

  const rooms = new Rooms(client, { mirror });
  rooms.join({ name: "final", kind: "race" });
  const playing = client.redial(url);

  const stop = runners.onEnter(() => {
    mirror.input(MsgStep, 1);
    rooms.flush();

    for (const runner of runners) {
      const x = runner.mine
        ? mirror.pending(MsgStep).reduce((at, step) => at + step, runner.get().x) // predicted
        : runner.smooth().x; // interpolated
      show(`${runner.get().name} is at ${x}`);
    }
    stop();
    client.quit();
  });
  await playing;
}

// The TypeScript player of clients/csharp/crossplay_test.go, which describes the commands that it reads, and bundles
// it beside what duskgen writes.

import { createInterface } from "node:readline";
import { Client, Mirror, Rooms } from "./duskmsg/index.js";
import { KindRunner, KindSign, kinds, MsgOrder, MsgStep, messages, protocol } from "./track.dusk.js";

function onError(error) {
  console.error(error);
  process.exitCode = 1;
}

const client = new Client({ protocol, messages, player: "typescript", pass: "sesame", minBackoff: 5, onError });
const mirror = new Mirror({ protocol, kinds, onError });
const story = [];
client.onJoin(() => story.push("joined"));
client.onLeave(() => story.push("left"));
client.onAway(() => story.push("away"));
client.onBack(() => story.push("back"));
new Rooms(client, { mirror }).join({ name: "crossplay", kind: "race" });
client.redial(process.argv[2]).catch(onError);

function look() {
  const sight = [...mirror.view(KindRunner), ...mirror.view(KindSign)]
    .sort((a, b) => Number(a.id - b.id))
    .map((entity) => {
      const { name, x, text } = entity.get();
      return `${entity.id}/${entity.owner}/${text ?? `${name}=${x}`}`;
    });
  console.log(`${story.join(" ")} | ${sight.join(" ")}`);
}

const commands = {
  step: (step) => mirror.input(MsgStep, Number(step)),
  sign: (text) => mirror.view(KindSign).create({ text, count: 0 }),
  redirect: (text) => client.send(MsgOrder, { verb: "redirect", text }),
  look,
};
for await (const line of createInterface({ input: process.stdin })) {
  const [command, argument] = line.split(" ");
  commands[command](argument);
}
client.quit();

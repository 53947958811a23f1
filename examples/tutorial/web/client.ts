import { Client, type Question } from "./generated/duskmsg/index.js";
import { Hint, MsgGuess, MsgVerdict, messages, protocol } from "./generated/guess.dusk.js";

const login = document.getElementById("login") as HTMLFormElement;
const guess = document.getElementById("guess") as HTMLFormElement;
const hints = new Map<Hint, string>(Object.entries(Hint).map(([word, hint]) => [hint, word]));

/** Adds an element with some text, which is never taken for markup. */
function show(tag: string, text: string, parent = document.getElementById("log")): HTMLElement {
  const element = document.createElement(tag);
  element.textContent = text;
  parent?.append(element);
  return element;
}

async function ask({ prompt, options }: Question): Promise<string> {
  const line = show("p", prompt);
  const answer = await new Promise<string>((resolve) => {
    for (const option of options) {
      show("button", option, line).onclick = () => resolve(option);
    }
  });
  line.remove();
  return answer;
}

async function play(url: string, player: string, pass: string): Promise<void> {
  const client = new Client({ protocol, messages, player, pass, answer: (all) => Promise.all(all.map(ask)) });
  client.on(MsgVerdict, (verdict) => {
    show("p", `${verdict.player} tried ${verdict.number}: ${hints.get(verdict.hint)}`);
  });
  client.onJoin(() => guess.removeAttribute("hidden"));
  guess.onsubmit = (event) => {
    event.preventDefault();
    client.send(MsgGuess, Number(new FormData(guess).get("number")));
    guess.reset();
  };
  const session = await client.dial(url);
  throw await session.ended;
}

login.onsubmit = (event) => {
  event.preventDefault();
  const given = (name: string): string => String(new FormData(login).get(name));
  login.hidden = true;
  play(given("url"), given("player"), given("pass")).catch((error: Error) => {
    show("p", error.message);
    login.hidden = false;
    guess.hidden = true;
  });
};

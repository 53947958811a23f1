// Asks who is playing, and joins the game to the screen.

import { Game } from "./game.js";
import { readControls, showFrame } from "./screen.js";

const MAX_NAME_BYTES = 32;

const form = document.getElementById("login") as HTMLFormElement;
const note = document.getElementById("note") as HTMLElement;
const input = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;

/** To look inside from the browser's console: (await import("./main.js")).game */
export let game: Game | undefined;

function showForm(trouble: string): void {
  note.textContent = trouble;
  form.hidden = false;
  input("player").focus();
}

async function play(name: string): Promise<void> {
  form.hidden = true;
  game = new Game(name, input("room").value.trim() || "arena", input("password").value);
  const ending = await game.run("ws");
  game = undefined;
  showForm(ending);
}

function drawFrames(now: number): void {
  requestAnimationFrame(drawFrames);
  if (game !== undefined) {
    showFrame(game.frame(readControls(), now), now);
  }
}

// What is typed or clicked in the form must not fly the ship.
for (const type of ["keydown", "pointerdown"]) {
  form.addEventListener(type, (event) => event.stopPropagation());
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const name = input("player").value.trim().toWellFormed() || "Pilot";
  if (new TextEncoder().encode(name).length > MAX_NAME_BYTES) {
    showForm(`That name is too long. The limit is ${MAX_NAME_BYTES} bytes.`);
  } else {
    play(name);
  }
});

// Otherwise the server would keep the seat, and the ship, of a page that has been closed.
addEventListener("pagehide", () => game?.client.quit());

input("room").value = new URLSearchParams(location.search).get("room") ?? "";
showForm("");
requestAnimationFrame(drawFrames);

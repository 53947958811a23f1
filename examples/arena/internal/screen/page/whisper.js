// @ts-check
// The form for whispers. Enter opens it, and Enter sends. Names are only ever set as text.

/** @typedef {{id: number, name: string, direct: boolean}} Contact */
/** @typedef {{to: number, text: string}} Whisper */

const form = /** @type {HTMLFormElement} */ (document.getElementById("whisper"));
const receiver = /** @type {HTMLSelectElement} */ (form.querySelector("select"));
const input = /** @type {HTMLInputElement} */ (form.querySelector("input"));

/** @type {Whisper[]} */
const unsent = [];
let shownContacts = "";

// What is typed or clicked in the form must not fly the ship.
for (const type of ["keydown", "pointerdown"]) form.addEventListener(type, (e) => e.stopPropagation());

addEventListener("keydown", (e) => {
  if (e.key !== "Enter") return;
  e.preventDefault();
  input.focus();
});

receiver.addEventListener("change", () => input.focus());

form.addEventListener("submit", (e) => {
  e.preventDefault();
  if (input.value.trim()) unsent.push({ to: Number(receiver.value), text: input.value });
  input.value = "";
  input.blur();
});

/** @returns {Whisper | undefined} */
export const takeWhisper = () => unsent.shift();

/** @param {{contacts?: Contact[]}} frame */
export function showContacts({ contacts = [] }) {
  if (shownContacts === JSON.stringify(contacts)) return;
  shownContacts = JSON.stringify(contacts);
  form.hidden = contacts.length === 0;
  const chosen = receiver.value;
  receiver.replaceChildren(
    ...contacts.map(({ id, name, direct }) => new Option(`${name} (${direct ? "direct" : "by relay"})`, String(id))),
  );
  if (contacts.some(({ id }) => String(id) === chosen)) {
    receiver.value = chosen;
  } else {
    input.value = ""; // it was meant for someone who has left
  }
}

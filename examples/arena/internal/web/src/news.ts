import { type Blast, type Death, MsgBlast, MsgEffect, MsgKill, MsgWin, Style } from "./generated/arena.dusk.js";
import type { Client } from "./generated/duskmsg/index.js";
import type { Event } from "./screen.js";
import { DRONE_HUE, type World } from "./world.js";

/** An event that has waited this many milliseconds for a frame, as in a background tab, isn't shown. */
const MAX_AGE = 1000;

const effects = new Map<Style, Event["effect"]>([
  [Style.news, "news"],
  [Style.banner, "banner"],
  [Style.sparks, "wreck"],
  [Style.burst, "blast"],
]);

/** Turns the authority's one-way calls into what the screen shows once. */
export class News {
  /** Of the last round. */
  winner = "";
  readonly #world: World;
  #waiting: { event: Event; at: number }[] = [];

  constructor(client: Client, world: World) {
    this.#world = world;
    client.on(MsgKill, (death) => this.#kill(death));
    client.on(MsgBlast, (blast) => this.#blast(blast));
    client.on(MsgWin, (pilot) => {
      const { name, hue } = world.pilot(pilot);
      this.winner = name;
      this.add({ effect: "banner", hue, text: `${name} wins the round` });
    });
    client.on(MsgEffect, ({ style, at, hue, text }) => {
      const effect = effects.get(style);
      if (effect !== undefined) {
        this.add({ effect, ...at, hue, text });
      }
    });
  }

  add(event: Pick<Event, "effect" | "hue"> & Partial<Event>): void {
    this.#dropOld();
    this.#waiting.push({ event: { x: 0, y: 0, text: "", ...event }, at: performance.now() });
  }

  take(): Event[] {
    this.#dropOld();
    return this.#waiting.splice(0).map(({ event }) => event);
  }

  #dropOld(): void {
    this.#waiting = this.#waiting.filter(({ at }) => performance.now() - at < MAX_AGE);
  }

  #blast({ at, pilot, deaths }: Blast): void {
    const points = deaths.reduce((sum, death) => sum + death.points, 0);
    this.add({ effect: "blast", ...at, hue: this.#world.pilot(pilot).hue, text: points > 0 ? `+${points}` : "" });
    // The authority makes these calls inside the blast's, and so doesn't send them.
    for (const death of deaths) {
      this.#kill(death);
    }
  }

  #kill(death: Death): void {
    if (death.victim === 0n) {
      return;
    }
    const victim = this.#world.pilot(death.victim);
    const killer = this.#world.pilot(death.killer);
    let line = { hue: killer.hue, text: `${killer.name} destroyed ${victim.name}` };
    if (death.killer === 0n) {
      line = { hue: DRONE_HUE, text: `The drones got ${victim.name}` };
    } else if (death.killer === death.victim) {
      line.text = `${victim.name} stayed too near the bomb`;
    }
    this.add({ effect: "news", ...line });
    if (this.#world.isOwn(death.victim)) {
      this.add({ effect: "banner", ...line });
    }
  }
}

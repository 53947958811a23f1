import type { Bolt } from "./generated/arena.dusk.js";
import { BOLT_LIFE, hits, travel } from "./rules.js";
import type { Sprite } from "./screen.js";
import { along, type Stride } from "./vector.js";
import type { World } from "./world.js";

interface FlyingBolt {
  /** Undefined for the player's own. */
  readonly id: bigint | undefined;
  readonly bolt: Bolt;
  readonly drawn: Stride;
}

/**
 * The bolts that a player flies for itself, for show: its own from the moment it fires, and another's from the moment
 * it hears of it. The authority's do the damage.
 */
export class Bolts {
  readonly #world: World;
  #flying: FlyingBolt[] = [];

  constructor(world: World) {
    this.#world = world;
    world.bolts.onEnter((remote) => {
      const bolt = { ...remote.get(), life: BOLT_LIFE };
      if (!world.isOwn(bolt.pilot)) {
        this.add(bolt, remote.id);
      }
    });
    world.bolts.onLeave((remote) => {
      this.#flying = this.#flying.filter(({ id }) => id !== remote.id);
    });
  }

  add(bolt: Bolt, id?: bigint): void {
    this.#flying.push({ id, bolt, drawn: { from: bolt, to: bolt } });
  }

  tick(): void {
    this.#flying = this.#flying.flatMap(({ id, bolt }) => {
      const moved = id === undefined && this.#seemsToHit(bolt) ? undefined : travel(bolt);
      return moved === undefined ? [] : [{ id, bolt: moved, drawn: { from: bolt, to: moved } }];
    });
  }

  /** Returns them as they are when this share of the tick has passed. */
  sprites(share: number): Sprite[] {
    return this.#flying.map(({ bolt, drawn }) => ({
      ...along(drawn, share),
      angle: bolt.angle,
      hue: this.#world.pilot(bolt.pilot).hue,
    }));
  }

  #seemsToHit(bolt: Bolt): boolean {
    const world = this.#world;
    const { hue } = world.pilot(bolt.pilot);
    const foes = [...world.ships].filter((ship) => world.pilot(ship.get().pilot).hue !== hue);
    return [...world.drones, ...foes].some((unit) => hits(bolt, unit.smooth()));
  }
}

import { Bolts } from "./bolts.js";
import { sceneOf } from "./cues.js";
import { type Cue, MsgCue, MsgPlant, type Place, type Ship } from "./generated/arena.dusk.js";
import type { Client, Rooms } from "./generated/duskmsg/index.js";
import { News } from "./news.js";
import { FULL_CHARGE, FULL_HULL, FUSE, field, shoot, TICK, wholeAngle } from "./rules.js";
import type { Controls, Frame, Point, Score, Sprite, Status } from "./screen.js";
import { type OwnShip, steer } from "./ship.js";
import { along } from "./vector.js";
import { DRONE_HUE, type World } from "./world.js";

/** The most ticks that one frame makes up for. A tab that was hidden for longer doesn't fly the time that it missed. */
const MAX_CATCH_UP = 8;
/** The least milliseconds between bomb requests: the charge looks full until the authority has had one. */
const PLANT_COOLDOWN = 1000;

/**
 * Makes frames of a player's controls and its world, as game's player does in Go. Its own ship and all bolts are
 * predicted, so the controls answer at once. All else is a few ticks old, and interpolated.
 */
export class Player {
  ship: OwnShip | undefined;

  readonly #client: Client;
  readonly #rooms: Rooms;
  readonly #world: World;
  readonly #bolts: Bolts;
  readonly #news: News;
  #cues: Cue[] = [];

  /** What has been pressed since the last tick. */
  #fire = false;
  #bomb = false;
  #tickedAt = 0;
  #plantedAt = Number.NEGATIVE_INFINITY;

  constructor(client: Client, rooms: Rooms, world: World) {
    this.#client = client;
    this.#rooms = rooms;
    this.#world = world;
    this.#bolts = new Bolts(world);
    this.#news = new News(client, world);

    client.on(MsgCue, (cue) => {
      this.#cues[cue.slot] = cue;
    });
    rooms.onEnter(() => {
      this.#cues = [];
      this.#news.winner = "";
      this.ship = undefined;
    });
    world.drones.onLeave((drone, destroyed) => {
      if (destroyed) {
        this.#showWreck(drone.smooth(), DRONE_HUE);
      }
    });
    world.ships.onLeave((ship, destroyed) => {
      if (destroyed) {
        this.#showWreck(ship.id === this.ship?.id ? this.ship.ahead : ship.smooth(), world.pilot(ship.get().pilot).hue);
      }
    });
  }

  /** Runs the ticks that are due, and returns what the player sees at this moment. */
  frame(controls: Controls, now: number, status: Status): Frame {
    this.#fire ||= controls.fire;
    this.#bomb ||= controls.bomb;
    this.#tickedAt = Math.max(this.#tickedAt, now - MAX_CATCH_UP * TICK);
    while (now - this.#tickedAt >= TICK) {
      this.#tickedAt += TICK;
      this.#tick(controls);
    }

    const world = this.#world;
    const share = (now - this.#tickedAt) / TICK;
    const own = this.ship;
    const you = own && { ...this.#shipSprite(own.ahead), ...along(own.drawn, share), angle: controls.aim };
    return {
      ...status,
      ...sceneOf(this.#cues, (place) => this.#locate(place, you)),
      field,
      you,
      charge: (own?.ahead.charge ?? 0) / FULL_CHARGE,
      ships: [...world.ships].filter((ship) => !ship.mine).map((ship) => this.#shipSprite(ship.smooth())),
      drones: [...world.drones].map((d) => ({ ...d.smooth(), angle: Number((d.id * 37n) % 360n), hue: DRONE_HUE })),
      bolts: this.#bolts.sprites(share),
      bombs: [...world.bombs].map((bomb) => {
        const { x, y, pilot, fuse } = bomb.smooth();
        return { x, y, angle: 0, hue: world.pilot(pilot).hue, level: fuse / FUSE };
      }),
      scores: this.#scores(),
      winner: this.#news.winner,
      events: this.#news.take(),
    };
  }

  #tick({ x, y, aim, fire }: Controls): void {
    const ship = steer(this.#world, this.ship, { x, y, angle: wholeAngle(aim), fire: fire || this.#fire });
    this.ship = ship;
    if (ship?.fired) {
      this.#bolts.add(shoot(ship.ahead));
    }
    this.#bolts.tick();
    this.#rooms.flush();

    if (this.#bomb && ship?.ahead.charge === FULL_CHARGE && this.#tickedAt - this.#plantedAt > PLANT_COOLDOWN) {
      this.#plantedAt = this.#tickedAt;
      this.#client.send(MsgPlant, { ship: ship.id, at: ship.ahead });
    }
    this.#fire = false;
    this.#bomb = false;
  }

  #showWreck({ x, y }: Point, hue: number): void {
    this.#news.add({ effect: "wreck", x, y, hue });
  }

  #shipSprite({ x, y, angle, pilot, hull, shield }: Ship): Sprite {
    const { name, hue } = this.#world.pilot(pilot);
    return { x, y, angle, hue, name, level: hull / FULL_HULL, shield: shield > 0 };
  }

  #scores(): Score[] {
    const scores = [...this.#world.pilots].map((pilot) => {
      const { name, hue, score, player } = pilot.get();
      return { name, hue, points: score, bot: player === 0n, you: pilot.mine };
    });
    return scores.sort((a, b) => b.points - a.points);
  }

  #locate({ entity, at }: Place, you: Sprite | undefined): Point {
    const { ships, drones, bombs } = this.#world;
    const remote = ships.get(entity) ?? drones.get(entity) ?? bombs.get(entity);
    const { x, y } = (entity === this.ship?.id ? you : remote?.smooth()) ?? at;
    return { x, y };
  }
}

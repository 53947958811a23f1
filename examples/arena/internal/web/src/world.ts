import {
  KindBolt,
  KindBomb,
  KindDrone,
  KindPilot,
  KindShip,
  kinds,
  newPilot,
  type Pilot,
  protocol,
} from "./generated/arena.dusk.js";
import { Mirror } from "./generated/duskmsg/index.js";

export const DRONE_HUE = 345;

/** What the server has told this player of the game. */
export class World {
  readonly mirror = new Mirror({ protocol, kinds });
  readonly pilots = this.mirror.view(KindPilot);
  readonly ships = this.mirror.view(KindShip);
  readonly drones = this.mirror.view(KindDrone);
  readonly bolts = this.mirror.view(KindBolt);
  readonly bombs = this.mirror.view(KindBomb);

  /** Returns a pilot that may have left, or not yet have been heard of. */
  pilot(id: bigint): Pilot {
    return this.pilots.get(id)?.get() ?? newPilot({ name: "Someone" });
  }

  isOwn(pilot: bigint): boolean {
    return this.pilots.get(pilot)?.mine ?? false;
  }
}

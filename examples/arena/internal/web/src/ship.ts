import { type Input, MsgInput, type Ship } from "./generated/arena.dusk.js";
import { fly } from "./rules.js";
import { minus, plus, type Stride, times, ZERO } from "./vector.js";
import type { World } from "./world.js";

/** How many inputs the authority lets a player be ahead by. */
const MAX_PENDING = 45;
/** What is left, a tick later, of a correction that the screen has yet to show. */
const EASING = 0.75;

/** The player's own ship, as it will be once the authority has every input. */
export interface OwnShip {
  readonly id: bigint;
  readonly ahead: Ship;
  readonly drawn: Stride;
  /** In this tick. */
  readonly fired: boolean;
}

/** Gives the mirror one tick's input, and predicts its result. It returns undefined while there is no ship. */
export function steer({ mirror, ships }: World, last: OwnShip | undefined, input: Input): OwnShip | undefined {
  const own = [...ships].find((ship) => ship.mine);
  if (own === undefined) {
    return undefined;
  }
  const pending = mirror.pending(MsgInput);
  const start = pending.reduce((ship, earlier) => fly(ship, earlier).ship, own.get());

  // Had the last prediction been right, it would have been drawn just where this one starts.
  const isSame = last?.id === own.id;
  const from = isSame ? last.drawn.to : start;
  const miss = isSame ? times(minus(from, start), EASING) : ZERO;

  let flight = { ship: start, fired: false };
  if (pending.length < MAX_PENDING) {
    flight = fly(start, input);
    mirror.input(MsgInput, input);
  }
  return { id: own.id, ahead: flight.ship, drawn: { from, to: plus(flight.ship, miss) }, fired: flight.fired };
}

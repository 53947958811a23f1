// What a player needs of package rules to predict. A test holds the two to the same results.

import type { Bolt, Input, Ship } from "./generated/arena.dusk.js";
import type { Field, Point } from "./screen.js";
import { length, minus, plus, sized, times } from "./vector.js";

/** In milliseconds. Other times count ticks. */
export const TICK = 1000 / 30;
export const FULL_HULL = 10;
export const FULL_CHARGE = 150;
export const FUSE = 40;
export const BOLT_LIFE = 22;

const SHIP_RADIUS = 18;
const THRUST = 2.5;
const DRAG = 0.2;
const RELOAD_TIME = 6;
const BOLT_SPEED = 28;
const BOLT_REACH = 24;

export const field: Field = {
  width: 2800,
  height: 2000,
  sight: 760,
  blast: 200,
  goal: 150,
  pillars: [
    { x: 1400, y: 1000, radius: 130 },
    { x: 950, y: 680, radius: 70 },
    { x: 1850, y: 680, radius: 70 },
    { x: 950, y: 1320, radius: 70 },
    { x: 1850, y: 1320, radius: 70 },
    { x: 430, y: 400, radius: 100 },
    { x: 2370, y: 400, radius: 100 },
    { x: 430, y: 1600, radius: 100 },
    { x: 2370, y: 1600, radius: 100 },
    { x: 1400, y: 320, radius: 55 },
    { x: 1400, y: 1680, radius: 55 },
    { x: 420, y: 1000, radius: 55 },
    { x: 2380, y: 1000, radius: 55 },
  ],
};

/** Returns a vector in the schema's steps. As in Go, a half goes away from zero. */
function rounded({ x, y }: Point): Point {
  const round = (n: number): number => (Math.sign(n) * Math.round(Math.abs(n) * 4)) / 4;
  return { x: round(x), y: round(y) };
}

/** Returns the nearest place where a body of this radius has room. */
function confine(place: Point, radius: number): Point {
  let p = place;
  for (const pillar of field.pillars) {
    const away = minus(p, pillar);
    if (length(away) < pillar.radius + radius) {
      p = plus(pillar, sized(away, pillar.radius + radius));
    }
  }
  const within = (n: number, size: number): number => Math.min(Math.max(n, radius), size - radius);
  return { x: within(p.x, field.width), y: within(p.y, field.height) };
}

/** Returns any number of degrees as a whole one from 0 to 359. */
export function wholeAngle(degrees: number): number {
  return ((Math.round(degrees) % 360) + 360) % 360;
}

/** Returns a ship after one tick of input, and whether it has fired. */
export function fly(ship: Ship, input: Input): { ship: Ship; fired: boolean } {
  const before = { x: ship.vx, y: ship.vy };
  const drag = Math.min(Math.max(length(before) * DRAG, 0.5), length(before));
  const speed = rounded(plus(minus(before, sized(before, drag)), sized(input, THRUST)));
  const place = rounded(confine(plus(ship, speed), SHIP_RADIUS));

  const wait = Math.max(ship.reload - 1, 0);
  const fired = input.fire && wait === 0;
  const reload = fired ? RELOAD_TIME : wait;
  return { ship: { ...ship, ...place, vx: speed.x, vy: speed.y, angle: input.angle, reload }, fired };
}

export function shoot({ x, y, angle, pilot }: Ship): Bolt {
  return { x, y, angle, pilot, life: BOLT_LIFE };
}

/** Returns a bolt a tick later, if it is still in flight. */
export function travel(bolt: Bolt): Bolt | undefined {
  const radians = (bolt.angle * Math.PI) / 180;
  const to = plus(bolt, times({ x: Math.cos(radians), y: Math.sin(radians) }, BOLT_SPEED));
  const stopped = length(minus(confine(to, 0), to)) > 0;
  return bolt.life <= 1 || stopped ? undefined : { ...bolt, ...rounded(to), life: bolt.life - 1 };
}

export function hits(bolt: Bolt, unit: Point): boolean {
  return length(minus(bolt, unit)) < BOLT_REACH;
}

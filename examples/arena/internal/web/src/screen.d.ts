// The types of screen.js, which is served beside this script. Package screen says what each field means.

export interface Controls {
  x: number;
  y: number;
  aim: number;
  fire: boolean;
  bomb: boolean;
}

export interface Point {
  x: number;
  y: number;
}

export interface Field {
  width: number;
  height: number;
  sight: number;
  blast: number;
  goal: number;
  pillars: (Point & { radius: number })[];
}

export interface Sprite extends Point {
  angle: number;
  hue: number;
  name?: string;
  level?: number;
  shield?: boolean;
}

export interface Score {
  name: string;
  hue: number;
  points: number;
  bot: boolean;
  you: boolean;
}

export interface Event extends Point {
  effect: "blast" | "wreck" | "news" | "banner";
  hue: number;
  text: string;
}

export interface Scene {
  heading: string | undefined;
  lines: { text: string; hue: number }[];
  tallies: { label: string; hue: number; value: number; clock: boolean }[];
  markers: (Point & { label: string; hue: number; radius: number; outline: number[]; pointer: boolean })[];
  camera?: Point;
}

export interface Status {
  status: string;
  stalled: boolean;
  paused: boolean;
}

export interface Frame extends Scene, Status {
  winner: string;
  field: Field;
  you: Sprite | undefined;
  charge: number;
  ships: Sprite[];
  drones: Sprite[];
  bolts: Sprite[];
  bombs: Sprite[];
  scores: Score[];
  events: Event[];
}

export function readControls(): Controls;
export function showFrame(frame: Frame, now: number): void;

// @ts-check
// Shows what a server's mode asks for. Its words are only ever set as text.
import { circle, color, fill, neon, shape, stroke } from "./paint.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{text: string, hue: number}} Line
 * @typedef {{label: string, hue: number, value: number, clock: boolean}} Tally
 * @typedef {Point & {label: string, hue: number, radius: number, outline?: number[], pointer: boolean}} Marker
 * @typedef {{lines?: Line[], tallies?: Tally[], markers?: Marker[]}} Scene
 */

const arrowShape = [
  [10, 0],
  [-3, 14],
  [-9, 14],
  [3, 0],
  [-9, -14],
  [-3, -14],
];
const arrowDistance = 190;
const arrowSpacing = 44;
const labelFont = "600 14px system-ui, sans-serif";

let shownPanel = "";

/**
 * @param {string} tag
 * @param {string} text
 * @param {number} [hue]
 * @returns {HTMLElement}
 */
function textElement(tag, text, hue) {
  const element = document.createElement(tag);
  element.textContent = text;
  if (hue !== undefined) element.style.color = color(hue, 75);
  return element;
}

/**
 * @param {Tally} tally
 * @returns {HTMLElement}
 */
function tallyElement({ label, hue, value, clock }) {
  if (clock) {
    const seconds = String(value % 60).padStart(2, "0");
    return textElement("time", `${Math.floor(value / 60)}:${seconds}`);
  }
  const element = textElement("span", label, hue);
  element.append(textElement("b", String(value)));
  return element;
}

/**
 * Fills the panel of scores, timers and lines.
 * @param {Scene} scene
 */
export function showScene({ tallies = [], lines = [] }) {
  const panel = JSON.stringify([tallies, lines]);
  if (panel === shownPanel) return;
  shownPanel = panel;
  document.getElementById("tallies")?.replaceChildren(...tallies.map(tallyElement));
  document.getElementById("lines")?.replaceChildren(...lines.map((l) => textElement("p", l.text, l.hue)));
}

/**
 * @param {CanvasRenderingContext2D} c
 * @param {Marker} marker
 * @param {number} scale
 */
function traceOutline(c, { x, y, outline = [] }, scale) {
  c.beginPath();
  for (let i = 0; i + 1 < outline.length; i += 2) {
    c.lineTo(x + scale * outline[i], y + scale * outline[i + 1]);
  }
  c.closePath();
}

/**
 * Draws the markers on the field.
 * @param {CanvasRenderingContext2D} c
 * @param {Scene} scene
 */
export function drawMarkers(c, { markers = [] }) {
  c.font = labelFont;
  for (const marker of markers) {
    const { x, y, hue, radius, label } = marker;
    if (radius > 0) {
      circle(c, x, y, radius);
      fill(c, color(hue, 50, 0.12));
      neon(c, hue, 2);
    }
    traceOutline(c, marker, 1);
    fill(c, color(hue, 50, 0.8));
    neon(c, hue, 2.5);
    c.fillStyle = color(hue, 82);
    c.fillText(label, x, y + Math.max(radius, 18) + 24);
  }
}

/**
 * Draws an arrow towards each far marker that asks for one. Each has an orbit
 * of its own, so that two that point the same way can both be read.
 * @param {CanvasRenderingContext2D} c
 * @param {Scene} scene
 * @param {Point} camera
 */
export function drawPointers(c, { markers = [] }, camera) {
  c.font = labelFont;
  let orbit = arrowDistance;
  for (const { x, y, hue, label, pointer } of markers) {
    const distance = Math.hypot(x - camera.x, y - camera.y);
    if (!pointer || distance < 2 * arrowDistance) continue;
    const angle = Math.atan2(y - camera.y, x - camera.x);
    const at = {
      x: camera.x + orbit * Math.cos(angle),
      y: camera.y + orbit * Math.sin(angle),
    };
    shape(c, at, angle, arrowShape);
    fill(c, color(hue, 65, 0.85));
    c.fillText(label, at.x, at.y + 28);
    orbit += arrowSpacing * (1 + Math.abs(Math.cos(angle)));
  }
}

/**
 * Draws the markers on the radar, whose context is in the field's units.
 * @param {CanvasRenderingContext2D} radar
 * @param {Scene} scene
 */
export function drawRadarMarkers(radar, { markers = [] }) {
  for (const marker of markers) {
    circle(radar, marker.x, marker.y, marker.radius);
    stroke(radar, color(marker.hue), 16);
    traceOutline(radar, marker, 4);
    fill(radar, color(marker.hue));
    stroke(radar, color(marker.hue, 80), 14);
  }
}

import type { Cue, Place } from "./generated/arena.dusk.js";
import type { Point, Scene } from "./screen.js";

/** Returns what a mode's cues ask for. They are by slot, and locate says where a place is drawn in this frame. */
export function sceneOf(cues: readonly (Cue | undefined)[], locate: (place: Place) => Point): Scene {
  const scene: Scene = { heading: undefined, lines: [], tallies: [], markers: [] };
  for (const cue of cues) {
    const command = cue?.command;
    switch (command?.case) {
      case "line":
        if (command.value.heading) {
          scene.heading = command.value.text;
        } else {
          scene.lines.push({ text: command.value.text, hue: command.value.hue });
        }
        break;
      case "timer":
        scene.tallies.push({ label: "", hue: 0, value: command.value.seconds, clock: true });
        break;
      case "score": {
        const { label, hue, points } = command.value;
        scene.tallies.push({ label, hue, value: points, clock: false });
        break;
      }
      case "marker":
        scene.markers.push({ ...command.value, ...locate(command.value.place) });
        break;
      case "camera":
        scene.camera = locate(command.value);
        break;
    }
  }
  return scene;
}

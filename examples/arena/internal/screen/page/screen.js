// @ts-check
// The keyboard and the screen, for whichever main.js makes the frames.
import { draw } from "./draw.js";
import { addEffect } from "./effects.js";
import { showBanner, showNews, showPanels } from "./panels.js";
import { showScene } from "./scene.js";
import { showContacts } from "./whisper.js";

export { readControls } from "./controls.js";

/**
 * @param {import("../../web/src/screen.js").Frame & {contacts?: import("./whisper.js").Contact[]}} frame
 * @param {number} now
 */
export function showFrame(frame, now) {
  for (const event of frame.events) {
    if (event.effect === "news") showNews(event);
    else if (event.effect === "banner") showBanner(event);
    else addEffect(event, frame.field);
  }
  showPanels(frame);
  showScene(frame);
  showContacts(frame);
  draw(frame, now);
}

import { readControls } from "./controls.js"
import { draw } from "./draw.js"
import { addEffect } from "./effects.js"
import { showBanner, showEnding, showNews, showPanels } from "./panels.js"
import { showScene } from "./scene.js"
import { showContacts, takeWhisper } from "./whisper.js"

// The page asks for one frame at a time, so the program works out each for the moment
// at which it is shown, and nothing piles up behind a slow page.
const socket = new WebSocket(`ws://${location.host}/frames`)
const ask = () => socket.send(JSON.stringify({ ...readControls(), whisper: takeWhisper() }))

socket.onopen = ask
socket.onclose = e => showEnding(e.reason || "The page has lost touch with the arena program. See its terminal.")
socket.onmessage = message => requestAnimationFrame(now => {
  if (socket.readyState !== WebSocket.OPEN) return
  ask()
  const frame = { ships: [], drones: [], bolts: [], bombs: [], scores: [], events: [], ...JSON.parse(message.data) }
  for (const event of frame.events) {
    if (event.effect === "news") showNews(event)
    else if (event.effect === "banner") showBanner(event)
    else addEffect(event, frame.field)
  }
  showPanels(frame)
  showScene(frame)
  showContacts(frame)
  draw(frame, now)
})

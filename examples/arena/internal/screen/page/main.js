import { showEnding } from "./panels.js"
import { readControls, showFrame as show } from "./screen.js"
import { takeWhisper } from "./whisper.js"

// The page asks for one frame at a time, so the program works out each for the moment
// at which it is shown, and nothing piles up behind a slow page.
let socket
const ask = () => socket.send(JSON.stringify({ ...readControls(), whisper: takeWhisper() }))

// The program may be started again at this address, so the page keeps trying, unless it
// has been closed in the normal way, to make room for another tab.
function connect(tellOfClose) {
  const normalClosure = 1000
  socket = new WebSocket(`ws://${location.host}/frames`)
  socket.onopen = () => {
    tellOfClose = true
    ask()
  }
  socket.onmessage = showFrame
  socket.onclose = e => {
    if (tellOfClose) showEnding(e.reason || "The page has lost touch with the arena program. See its terminal.")
    if (e.code !== normalClosure) setTimeout(connect, 1000, false)
  }
}

const showFrame = message => requestAnimationFrame(now => {
  if (message.target.readyState !== WebSocket.OPEN) return
  ask()
  const frame = { ships: [], drones: [], bolts: [], bombs: [], scores: [], events: [], ...JSON.parse(message.data) }
  show(frame, now)
})

connect(true)

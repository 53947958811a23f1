// Keys go by their place on the keyboard, whatever its layout. A tap that is shorter than
// a frame still counts for one.
const held = new Set(), tapped = new Set()
let aim = 0

const used = /^(Key[WASD]|Arrow|Space)/
const press = code => { held.add(code); tapped.add(code) }
const degrees = (x, y) => Math.atan2(y, x) * 180 / Math.PI

// While one button is down, another's press or release comes as a pointermove.
function readButtons({ buttons }) {
  for (const [code, down] of [["Pointer", buttons & ~2], ["RightButton", buttons & 2]]) {
    if (!down) held.delete(code)
    else if (!held.has(code)) press(code)
  }
}

addEventListener("keydown", e => {
  if (!used.test(e.code) || e.ctrlKey || e.metaKey || e.altKey) return
  e.preventDefault()
  if (!e.repeat) press(e.code)
})
addEventListener("keyup", e => held.delete(e.code))
for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) addEventListener(type, readButtons)
addEventListener("pointermove", e => { aim = degrees(e.clientX - innerWidth / 2, e.clientY - innerHeight / 2) })
addEventListener("contextmenu", e => e.preventDefault())
addEventListener("blur", () => held.clear())

export function readControls() {
  const down = code => held.has(code) || tapped.has(code)
  const axis = (less, more) => down(more) - down(less)
  const x = axis("ArrowLeft", "ArrowRight"), y = axis("ArrowUp", "ArrowDown")
  if (x || y) aim = degrees(x, y)
  const controls = {
    x: axis("KeyA", "KeyD"), y: axis("KeyW", "KeyS"), aim,
    fire: Boolean(x || y) || down("Pointer"), bomb: tapped.has("Space") || tapped.has("RightButton"),
  }
  tapped.clear()
  return controls
}

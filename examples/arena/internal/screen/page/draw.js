import { addExhaust, blasts, drawEffects } from "./effects.js"
import { circle, color, fill, neon, radians, shape, stroke, turn } from "./paint.js"
import { drawMarkers, drawPointers, drawRadarMarkers } from "./scene.js"

const view = document.getElementById("view"), radar = document.getElementById("radar")
const c = view.getContext("2d", { alpha: false })
const calm = matchMedia("(prefers-reduced-motion)")

const shipShape = [[22, 0], [-14, 15], [-7, 0], [-14, -15]]
const droneShape = [[14, 0], [4, 4], [0, 14], [-4, 4], [-14, 0], [-4, -4], [0, -14], [4, -4]]

let camera, lastTime = 0, lastHull = 1, hurt = 0

export function draw(frame, now) {
  const { field, you } = frame, elapsed = Math.min(now - lastTime, 100) / 1000
  lastTime = now
  camera = frame.camera ?? you ?? camera ?? { x: field.width / 2, y: field.height / 2 }
  hurt = you && you.level < lastHull ? 1 : Math.max(hurt - 3 * elapsed, 0)
  lastHull = you?.level ?? 1

  aimCamera(field)
  drawField(field)
  drawMarkers(c, frame)
  c.globalCompositeOperation = "lighter"
  for (const bomb of frame.bombs) drawBomb(bomb, field, now)
  for (const bolt of frame.bolts) drawBolt(bolt)
  drawEffects(c, elapsed)
  c.globalCompositeOperation = "source-over"
  for (const drone of frame.drones) drawDrone(drone, now)
  for (const ship of frame.ships) drawShip(ship)
  if (you) drawShip({ ...you, name: "" })
  drawFog(field)
  drawPointers(c, frame, camera)
  drawRadar(frame)
  drawRadarMarkers(radar.getContext("2d"), frame)
}

function aimCamera(field) {
  const width = Math.round(innerWidth * devicePixelRatio), height = Math.round(innerHeight * devicePixelRatio)
  if (view.width !== width || view.height !== height) Object.assign(view, { width, height })
  c.resetTransform()
  c.fillStyle = "#04060f"
  c.fillRect(0, 0, width, height)

  let shake = 6 * hurt
  for (const b of blasts()) shake += 14 * b.force ** 3 * Math.max(1 - Math.hypot(b.x - camera.x, b.y - camera.y) / field.sight, 0)
  const jolt = () => calm.matches ? 0 : shake * (2 * Math.random() - 1)
  const scale = Math.max(width, height) / (1.9 * field.sight)
  c.setTransform(scale, 0, 0, scale, width / 2 - scale * (camera.x + jolt()), height / 2 - scale * (camera.y + jolt()))
  c.lineJoin = c.lineCap = "round"
  c.textAlign = "center"
}

function drawField({ width, height, pillars }) {
  const cell = 100
  c.fillStyle = "#0a1030"
  c.fillRect(0, 0, width, height)
  c.fillStyle = "#18235a"
  for (let x = cell; x < width; x += cell) c.fillRect(x, 0, 1.5, height)
  for (let y = cell; y < height; y += cell) c.fillRect(0, y, width, 1.5)
  c.beginPath()
  c.rect(0, 0, width, height)
  neon(c, 225, 4)
  for (const { x, y, radius } of pillars) {
    circle(c, x, y, radius)
    fill(c, "#070b20")
    neon(c, 235, 2.5)
    circle(c, x, y, radius - 16)
    stroke(c, color(235, 65, .25), 1.5)
  }
}

function drawShip(ship) {
  const { x, y, hue, name, level } = ship, angle = radians(ship.angle)
  addExhaust(x - 10 * Math.cos(angle), y - 10 * Math.sin(angle), hue)
  shape(c, ship, angle, shipShape)
  fill(c, color(hue, 22))
  neon(c, hue, 2.5)
  if (ship.shield) {
    circle(c, x, y, 32)
    fill(c, color(hue, 70, .12))
    stroke(c, color(hue, 85, .7), 1.5)
  }
  if (!name) return
  c.font = "600 14px system-ui, sans-serif"
  c.fillStyle = color(hue, 82)
  c.fillText(name, x, y - 42)
  c.fillRect(x - 20, y - 36, 40 * level, 3)
}

function drawDrone(drone, now) {
  shape(c, drone, radians(drone.angle) + now / 300, droneShape)
  fill(c, color(drone.hue, 25))
  neon(c, drone.hue, 1.6)
}

function drawBolt(bolt) {
  shape(c, bolt, radians(bolt.angle), [[6, 0], [-20, 0]])
  neon(c, bolt.hue, 3)
}

function drawBomb({ x, y, hue, level }, field, now) {
  circle(c, x, y, field.blast)
  fill(c, color(20, 50, .04 + .12 * (1 - level)))
  stroke(c, color(30, 60, .3), 1.5)
  c.beginPath()
  c.arc(x, y, field.blast, -turn / 4, turn * (.75 - level))
  neon(c, 35)
  circle(c, x, y, 10 + 2 * Math.sin(now / 50))
  fill(c, color(40, 65))
  neon(c, hue, 3)
}

// Past the fog there is nothing to draw: the authority hasn't sent it.
function drawFog({ sight }) {
  const fog = c.createRadialGradient(camera.x, camera.y, .6 * sight, camera.x, camera.y, sight)
  fog.addColorStop(0, "#04060f00")
  fog.addColorStop(1, `rgb(${4 + 90 * hurt} 6 15)`)
  c.fillStyle = fog
  c.fillRect(camera.x - sight, camera.y - sight, 2 * sight, 2 * sight)
}

function drawRadar({ field, you, ships, drones }) {
  const r = radar.getContext("2d"), scale = radar.width / field.width
  const dot = ({ x, y }, radius, style) => {
    circle(r, x, y, radius)
    fill(r, style)
  }
  r.setTransform(scale, 0, 0, scale, 0, 0)
  r.clearRect(0, 0, field.width, field.height)
  dot(camera, field.sight, "#ffffff10")
  for (const pillar of field.pillars) dot(pillar, pillar.radius, "#2b3873")
  for (const blast of blasts()) dot(blast, field.blast, color(35, 60, blast.force))
  for (const drone of drones) dot(drone, 16, color(drone.hue))
  for (const ship of ships) dot(ship, 36, color(ship.hue))
  if (you) dot(you, 42, "#fff")
}

// Draws a View on a canvas. The world is painted small and enlarged, so that its
// pixels stay square, and the names go on top at the screen's own resolution.

import * as p from "./protocol.js"
import {visible} from "./dom.js"
import {sprite} from "./sprites.js"
import {canvas, drawTile, size} from "./tiles.js"

const stride = 150 // ms to glide across a square
const blowLasts = 900
const idleFrame = 200 // with nothing on the move, a few frames a second will do
const calm = matchMedia("(prefers-reduced-motion: reduce)")

export class Scene {
  #screen
  #world = canvas(1, 1)
  #light = canvas(1, 1)
  #places = new WeakMap() // where each entity is drawn, which trails where it is
  #blows = []
  #drawn = 0
  #moving = false
  #frame = {left: 0, top: 0, zoom: 1} // in the world's pixels, and the screen's to each

  constructor(element, view) {
    this.view = view
    this.#screen = element.getContext("2d")
    new ResizeObserver(() => {
      element.width = Math.max(element.clientWidth * devicePixelRatio, 1)
      element.height = Math.max(element.clientHeight * devicePixelRatio, 1)
      this.#draw(performance.now())
    }).observe(element)

    let before = performance.now()
    const animate = now => {
      this.#advance(now, now - before)
      before = now
      if (this.#moving || now - this.#drawn > idleFrame) this.#draw(now)
      requestAnimationFrame(animate)
    }
    requestAnimationFrame(animate)
  }

  // squareAt returns the square under a point of the canvas, given in CSS pixels.
  squareAt(x, y) {
    const {left, top, zoom} = this.#frame, scale = devicePixelRatio / zoom
    return {x: Math.floor((left + x * scale) / size), y: Math.floor((top + y * scale) / size)}
  }

  #place(e) {
    if (!this.#places.has(e)) this.#places.set(e, {x: e.x, y: e.y, facing: 1})
    return this.#places.get(e)
  }

  #advance(now, elapsed) {
    const fresh = this.view.blows.splice(0).slice(-20).map(blow => ({...blow, at: now}))
    this.#blows = [...this.#blows.filter(blow => now - blow.at < blowLasts), ...fresh]
    this.#moving = this.#blows.length > 0
    for (const e of this.view.entities.values()) {
      const at = this.#place(e), dx = e.x - at.x, dy = e.y - at.y, gap = Math.hypot(dx, dy)
      if (gap === 0) continue
      const share = calm.matches ? 1 : Math.max(gap, 1) * elapsed / stride / gap // faster when it is behind
      at.x = share >= 1 ? e.x : at.x + dx * share
      at.y = share >= 1 ? e.y : at.y + dy * share
      at.facing = Math.sign(dx) || at.facing
      this.#moving = true
    }
  }

  #draw(now) {
    this.#drawn = now
    const {width, height} = this.#screen.canvas, {view} = this
    // The view fills the canvas, unless that would leave fewer than nine squares either way.
    const filling = Math.max(width / view.map.width, height / view.map.height)
    const zoom = Math.max(Math.min(filling, Math.min(width, height) / 9), 1) / size
    const centre = view.self ? this.#place(view.self) : view.map
    const w = Math.ceil(width / zoom), h = Math.ceil(height / zoom)
    const left = Math.round((centre.x + 0.5) * size - w / 2), top = Math.round((centre.y + 0.5) * size - h / 2)
    this.#frame = {left, top, zoom}
    for (const layer of [this.#world, this.#light]) {
      if (layer.canvas.width !== w || layer.canvas.height !== h) Object.assign(layer.canvas, {width: w, height: h})
      layer.reset()
      layer.translate(-left, -top)
    }

    const clock = calm.matches ? 0 : now
    const entities = [...view.entities.values()].sort((a, b) => a.y - b.y || (a === view.self) - (b === view.self))
    this.#drawGround(w, h, clock)
    entities.forEach(e => this.#drawEntity(e))
    this.#world.globalCompositeOperation = "multiply"
    this.#world.drawImage(this.#light.canvas, left, top)

    this.#screen.imageSmoothingEnabled = false
    this.#screen.drawImage(this.#world.canvas, 0, 0, w * zoom, h * zoom)
    entities.forEach(e => this.#drawLabel(e))
    for (const {x, y, damage, mine, at} of this.#blows) {
      this.#write(damage > 0 ? `−${damage}` : "miss", x + 0.5, y + 0.3 - (now - at) / blowLasts, mine ? "#ff8a80" : "#ffe9a8", 16)
    }
  }

  // drawGround paints the tiles, and in the layer of light the dusk and its lamps.
  #drawGround(w, h, clock) {
    const {left, top} = this.#frame, {view} = this
    const indoors = view.tile(view.map.x, view.map.y) === "cave"
    this.#light.fillStyle = indoors ? "#4f4880" : "#958cc4"
    this.#light.fillRect(left, top, w, h)
    const lamps = []
    for (let y = Math.floor(top / size) - 4; y * size < top + h + 4 * size; y++) {
      for (let x = Math.floor(left / size) - 4; x * size < left + w + 4 * size; x++) {
        drawTile(this.#world, view, x, y, Math.floor(clock / 700))
        if (view.tile(x, y) === "lamp") lamps.push({x, y})
        if (view.sees(x, y)) continue
        this.#light.fillStyle = "#45406e" // only remembered
        this.#light.fillRect(x * size, y * size, size, size)
      }
    }
    for (const {x, y} of lamps) this.#glow(x, y - 0.2, 3.8 + Math.sin(clock / 300 + x) / 10)
    for (const e of view.entities.values()) {
      if (e.kind === p.ENTITY_KIND_PLAYER) this.#glow(this.#place(e).x, this.#place(e).y, e === view.self ? 4.5 : 2)
    }
  }

  #glow(x, y, reach) {
    const cx = (x + 0.5) * size, cy = (y + 0.5) * size, r = reach * size
    const glow = this.#light.createRadialGradient(cx, cy, r / 6, cx, cy, r)
    glow.addColorStop(0, "#ffeec4")
    glow.addColorStop(0.45, "#ffd9a090")
    glow.addColorStop(1, "#ffc08000")
    this.#light.fillStyle = glow
    this.#light.fillRect(cx - r, cy - r, 2 * r, 2 * r)
  }

  #drawEntity(e) {
    const at = this.#place(e), world = this.#world
    const x = Math.round(at.x * size), y = Math.round(at.y * size)
    const hop = Math.round(Math.abs(Math.sin((at.x + at.y) * Math.PI)) * 2)
    const back = e.kind === p.ENTITY_KIND_GAME_SHOP ? 6 : 0 // so that it shows behind a customer
    world.fillStyle = "#00000038"
    world.fillRect(x + 3, y + 13 - back, 10, 3)
    world.save()
    world.translate(x + size / 2, y - 1 - hop - back)
    world.scale(at.facing, 1)
    world.drawImage(sprite(e.image), -size / 2, 0)
    world.restore()
    if (e.flags & (p.ENTITY_FLAG_ALLY | p.ENTITY_FLAG_ENEMY) && e.maxHP > 0) {
      world.fillStyle = "#1d1826"
      world.fillRect(x + 1, y + 15, 14, 3)
      world.fillStyle = e.kind === p.ENTITY_KIND_PLAYER ? "#8fe388" : "#ff6b61"
      world.fillRect(x + 2, y + 16, Math.ceil(12 * e.hp / e.maxHP), 1)
    }
  }

  #drawLabel(e) {
    const asleep = e.flags & p.ENTITY_FLAG_SLEEPING
    if (e === this.view.self && !asleep || e.kind === p.ENTITY_KIND_SIGN || e.kind === p.ENTITY_KIND_GAME_SHOP) return
    const at = this.#place(e)
    const colour = e.kind === p.ENTITY_KIND_PLAYER ? "#b8f0ff" : "#ece6f5"
    this.#write(e.name + (asleep ? " (asleep)" : ""), at.x + 0.5, at.y - 0.1, colour, 11)
  }

  // write centres text on a point, given in squares.
  #write(text, x, y, colour, points) {
    const {left, top, zoom} = this.#frame
    const where = [visible(text), (x * size - left) * zoom, (y * size - top) * zoom]
    Object.assign(this.#screen, {
      font: `600 ${points * devicePixelRatio}px system-ui, sans-serif`, textAlign: "center",
      lineWidth: 3 * devicePixelRatio, lineJoin: "round", strokeStyle: "#14111f", fillStyle: colour,
    })
    this.#screen.strokeText(...where)
    this.#screen.fillText(...where)
  }
}

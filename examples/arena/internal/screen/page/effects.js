// Sparks, rings and rising words: for show only, so each page makes up its own.
import { circle, color, fill, stroke, turn } from "./paint.js"

let effects = []

// add starts something that lasts for some seconds, and is drawn by how much of that has passed.
const add = (seconds, draw, more) => effects.push({ age: 0, seconds, draw, ...more })
const easeOut = t => 1 - (1 - t) ** 3

function sparks(x, y, hue, count, reach) {
  for (let i = 0; i < count; i++) {
    const angle = Math.random() * turn, far = reach * (.3 + Math.random())
    const at = t => [x + Math.cos(angle) * far * easeOut(t), y + Math.sin(angle) * far * easeOut(t)]
    add(.4 + Math.random() * .5, (c, t) => {
      c.beginPath()
      c.moveTo(...at(Math.max(t - .12, 0)))
      c.lineTo(...at(t))
      stroke(c, color(hue, 85 - 35 * t, 1 - t), 2.5)
    })
  }
}

export function addExhaust(x, y, hue) {
  add(.35, (c, t) => {
    circle(c, x, y, 6 * (1 - t))
    fill(c, color(hue, 55, .3 * (1 - t)))
  })
}

export function addEffect({ effect, x, y, hue, text }, field) {
  if (effect === "blast") {
    add(.8, (c, t) => {
      const radius = field.blast * easeOut(Math.min(t * 2.5, 1)), fire = c.createRadialGradient(x, y, 0, x, y, radius)
      fire.addColorStop(0, color(45, 70, (1 - t) ** 3))
      fire.addColorStop(.5, color(20, 50, .55 * (1 - t) ** 2))
      fire.addColorStop(1, color(350, 50, .2 * (1 - t)))
      circle(c, x, y, radius)
      fill(c, fire)
      stroke(c, color(hue, 75, 1 - t), 10 * (1 - t))
    }, { blast: { x, y, hue } })
    sparks(x, y, 40, 60, field.blast)
  } else {
    sparks(x, y, hue, 16, 70)
  }
  if (text) {
    add(1.2, (c, t) => {
      c.font = `700 ${effect === "blast" ? 40 : 18}px system-ui, sans-serif`
      c.fillStyle = color(45, 80, 1 - t * t)
      c.fillText(text, x, y - 40 * easeOut(t))
    })
  }
}

export function drawEffects(c, elapsed) {
  effects = effects.filter(e => (e.age += elapsed) < e.seconds)
  for (const e of effects) e.draw(c, e.age / e.seconds)
}

// blasts returns those that are going off, each with what is left of its force.
export const blasts = () => effects.filter(e => e.blast).map(e => ({ ...e.blast, force: 1 - e.age / e.seconds }))

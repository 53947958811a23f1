export const turn = 2 * Math.PI
export const radians = degrees => degrees * Math.PI / 180
export const color = (hue, lightness = 62, alpha = 1) => `hsl(${hue} 100% ${lightness}% / ${alpha})`

export function circle(c, x, y, radius) {
  c.beginPath()
  c.arc(x, y, radius, 0, turn)
}

export function stroke(c, style, width) {
  c.strokeStyle = style
  c.lineWidth = width
  c.stroke()
}

export function fill(c, style) {
  c.fillStyle = style
  c.fill()
}

// A wide, faint line under a thin, bright one glows, at a fraction of the cost of a blur.
export function neon(c, hue, width = 2) {
  stroke(c, color(hue, 55, .18), width * 5)
  stroke(c, color(hue, 72), width)
}

// shape traces a polygon, turned and moved to where a sprite is.
export function shape(c, { x, y }, angle, points) {
  const cos = Math.cos(angle), sin = Math.sin(angle)
  c.beginPath()
  for (const [px, py] of points) c.lineTo(x + px * cos - py * sin, y + px * sin + py * cos)
  c.closePath()
}

// Paints the ground, 16 pixels to a square. There are no image files.

export const size = 16

export function canvas(width, height) {
  return Object.assign(document.createElement("canvas"), {width, height}).getContext("2d")
}

// A Brush paints one tile. Its dice are seeded, so a square always looks the same.
class Brush {
  context = canvas(size, size)

  constructor(seed) {
    this.seed = seed * 7919 + 13
  }

  roll(n) {
    this.seed = this.seed * 48271 % 2147483647
    return (this.seed >> 4) % n
  }

  rect(colour, x = 0, y = 0, width = size, height = size) {
    this.context.fillStyle = colour
    this.context.fillRect(x, y, width, height)
  }

  specks(colour, count, width = 1, height = 1) {
    while (count--) this.rect(colour, this.roll(size + 1 - width), this.roll(size + 1 - height), width, height)
  }

  disc(colour, x, y, radius) {
    for (let dy = -radius; dy < radius; dy++) {
      const half = Math.round(Math.sqrt(radius ** 2 - (dy + 0.5) ** 2))
      this.rect(colour, x - half, y + dy, 2 * half, 1)
    }
  }

  // edges lines the sides that are named in sides, raggedly.
  edges(colour, sides, depth) {
    for (let i = 0; i < size; i += 2) {
      const d = depth + this.roll(2)
      if (sides.includes("n")) this.rect(colour, i, 0, 2, d)
      if (sides.includes("s")) this.rect(colour, i, size - d, 2, d)
      if (sides.includes("w")) this.rect(colour, 0, i, d, 2)
      if (sides.includes("e")) this.rect(colour, size - d, i, d, 2)
    }
  }
}

const turf = "#5b9150"

// A painter is given the sides on which the tile meets what it cares about: see borders.
const painters = {
  void: b => b.rect("#0d0b14"),
  grass(b) {
    b.rect(turf)
    b.specks("#528649", 5, 2, 1)
    b.specks("#6ca55b", 4, 1, 2)
  },
  flowers(b) {
    painters.grass(b)
    for (const [left, top] of [[2, 2], [9, 4], [4, 9]]) {
      const x = left + b.roll(3), y = top + b.roll(3), petal = ["#f5a3c7", "#f4efe6", "#c3a2ff"][b.roll(3)]
      b.rect("#3a7545", x, y, 1, 4)
      b.rect(petal, x - 1, y, 3, 1)
      b.rect(petal, x, y - 1, 1, 3)
      b.rect("#ffd75e", x, y, 1, 1)
    }
  },
  tree(b) {
    painters.grass(b)
    b.rect("#44733f", 3, 13, 10, 3)
    b.rect("#5d3d26", 7, 10, 3, 5)
    b.disc("#22492f", 8, 6, 6)
    b.disc("#22492f", 4, 8, 3)
    b.disc("#22492f", 12, 8, 3)
    b.disc("#326b3e", 7, 5, 5)
    b.disc("#4a8c4c", 6, 4, 3)
    for (let i = 0; i < 5; i++) b.rect(i < 3 ? "#74b565" : "#22492f", 4 + b.roll(6), 2 + b.roll(6), 2, 1)
  },
  road(b, sides) {
    b.rect("#b89f78")
    b.specks("#a88f6a", 5, 3, 2)
    b.specks("#cbb48c", 4, 2, 1)
    b.edges(turf, sides, 1)
  },
  sand(b, sides) {
    b.rect("#dcc590")
    b.specks("#c9b07a", 7, 2, 1)
    b.edges(turf, sides, 1)
  },
  marsh(b, sides) {
    b.rect("#4f705c")
    b.specks("#42626a", 2, 5, 2)
    b.specks("#7d9660", 3, 1, 3)
    b.edges(turf, sides, 1)
  },
  water(b, sides) {
    b.rect("#3f7cb8")
    b.specks("#376fa8", 3, 5, 1)
    b.specks("#8cc3ea", 2, 3, 1)
    b.edges("#74b0dc", sides, 2)
    b.edges("#4a6b45", sides, 1)
  },
  bridge(b, sides) {
    b.rect("#a87a48")
    for (let i = 0; i < size; i += 4) sides.includes("n") ? b.rect("#7d5630", i, 0, 1, size) : b.rect("#7d5630", 0, i, size, 1)
    b.edges("#5d3d26", sides, 1)
  },
  floor(b) {
    b.rect("#a0744c")
    for (let y = 0; y < size; y += 4) {
      b.rect("#855d3b", 0, y, size, 1)
      b.rect("#855d3b", b.roll(size), y, 1, 4)
    }
  },
  door(b) {
    b.rect("#6d687c")
    b.rect("#4b2f1b", 2, 1, 12, 15)
    for (const x of [3, 7, 11]) b.rect("#b07c44", x, 2, x < 11 ? 3 : 2, 14)
    b.rect("#ffd75e", 11, 8, 2, 2)
  },
  wall(b, sides) {
    b.rect("#9a95ab")
    b.specks("#8b869d", 4, 4, 2)
    if (sides.includes("n")) b.rect("#bab5c9", 0, 0, size, 1)
    if (sides.includes("w")) b.rect("#bab5c9", 0, 0, 1, size)
    if (sides.includes("e")) b.rect("#6d687c", 15, 0, 1, size)
    if (!sides.includes("s")) return
    b.rect("#46425a", 0, 7, size, 9) // its face
    for (let row = 0; row < 3; row++) {
      for (let x = row % 2 * -4; x < size; x += 8) b.rect(["#6d687c", "#77728a", "#645f75"][b.roll(3)], x, 7 + 3 * row, 7, 2)
    }
  },
  rock(b, sides) {
    b.rect("#3c3648")
    b.specks("#4a4458", 5, 4, 3)
    b.specks("#2f2a3a", 4, 3, 1)
    b.edges("#5d566d", sides, 1)
  },
  cave(b) {
    b.rect("#6b6379")
    b.specks("#5f576d", 5, 3, 2)
    b.specks("#7d758c", 3, 2, 1)
  },
  lamp(b) { // on a clear ground: the scene paints a neighbour's under it
    b.rect("#2b2638", 7, 6, 2, 9)
    b.rect("#2b2638", 5, 14, 6, 2)
    b.rect("#2b2638", 5, 1, 6, 7)
    b.rect("#2b2638", 7, 0, 2, 1)
    b.rect("#ffc857", 6, 2, 4, 5)
    b.rect("#fff6d8", 7, 3, 2, 3)
  },
}

const green = name => ["grass", "flowers", "tree"].includes(name)

// borders say which neighbours give a tile an edge.
const borders = {
  road: green, sand: green, marsh: green,
  water: name => !["water", "bridge", "void"].includes(name),
  bridge: name => name === "water",
  wall: name => !["wall", "door"].includes(name),
  rock: name => name !== "rock",
}

const around = {n: [0, -1], s: [0, 1], e: [1, 0], w: [-1, 0]}
const painted = new Map()

function picture(name, sides, variant) {
  const key = `${name} ${sides} ${variant}`
  if (!painted.has(key)) {
    const brush = new Brush(variant + 1)
    ;(painters[name] ?? painters.void)(brush, sides)
    painted.set(key, brush.context.canvas)
  }
  return painted.get(key)
}

// drawTile paints the square at x, y. Water changes with ripple.
export function drawTile(context, view, x, y, ripple) {
  const name = view.tile(x, y)
  const neighbour = side => view.tile(x + around[side][0], y + around[side][1])
  const variant = ((Math.imul(x, 73856093) ^ Math.imul(y, 19349663)) >>> 7) + (name === "water" ? ripple : 0) & 7
  if (name === "lamp") {
    const under = ["w", "e"].map(neighbour)
    context.drawImage(picture(under.includes("cave") ? "cave" : under.every(n => n === "road") ? "road" : "grass", "", variant), x * size, y * size)
  }
  const sides = Object.keys(around).filter(side => borders[name]?.(neighbour(side))).join("")
  context.drawImage(picture(name, sides, variant), x * size, y * size)
}

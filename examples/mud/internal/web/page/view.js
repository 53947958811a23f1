// All that a player knows: the sum of the messages so far. It is the twin of client.View in Go.

import * as p from "./protocol.js"
import {field} from "./session.js"

const headings = {n: [0, -1], s: [0, 1], e: [1, 0], w: [-1, 0]}

export class View {
  map = {x: 0, y: 0, width: 0, height: 0} // x and y are its centre, where the player stands
  entities = new Map() // by id, which is a string: JavaScript would round a long
  figures = {} // by FIELD_INFO_ name
  inventory = []
  equipment = [] // the fields of MSG_EQUIPMENT
  shop = null
  actions = []
  opponent = ""
  // News, which whoever shows it takes away.
  chat = []
  blows = []

  #ground = new Map() // every square that has been seen

  constructor(id) {
    this.id = id
  }

  get self() {
    return this.entities.get(this.id)
  }

  // tile returns the name of the ground at a place.
  tile(x, y) {
    return (p.tiles[this.#ground.get(x * 65536 + y)] ?? p.tiles[0]).name
  }

  sees(x, y) {
    return Math.abs(x - this.map.x) < this.map.width / 2 && Math.abs(y - this.map.y) < this.map.height / 2
  }

  // apply takes one message, and skips one that it doesn't know.
  apply(m) {
    const entity = this.entities.get(m.id)
    switch (m.name) {
      case p.MSG_ATOMIC:
        m.value.forEach(part => this.apply(part))
        break
      case p.MSG_UPDATE_MAP:
        this.#survey(m.value)
        break
      case p.MSG_ADD_ENTITY:
        this.entities.set(m.id, {...m.value, id: m.id, flags: 0})
        break
      case p.MSG_REMOVE_ENTITY:
        this.entities.delete(m.id)
        break
      case p.MSG_MOVE:
        if (entity) {
          const [dx, dy] = headings[String.fromCharCode(m.value)] ?? [0, 0]
          entity.x += dx
          entity.y += dy
        }
        break
      case p.MSG_UPDATE_ENTITY:
        if (entity) entity.flags = field(m, p.FIELD_ENTITY_FLAGS)?.value ?? entity.flags
        break
      case p.MSG_INFO_PLAYER: // only changed fields are sent
        for (const f of m.value) this.figures[f.name] = f.value
        break
      case p.MSG_INVENTORY:
        this.inventory = m.value
        break
      case p.MSG_EQUIPMENT:
        this.equipment = m.value
        break
      case p.MSG_UPDATE_MERCHANT:
        this.shop = m.value
        break
      case p.MSG_EXIT_MERCHANT:
        this.shop = null
        break
      case p.MSG_UPDATE_ACTIONS:
        this.actions = m.value
        if (!m.value.includes("flee")) this.opponent = ""
        break
      case p.MSG_BATTLE_START:
        this.opponent = field(m, p.FIELD_BATTLE_OPPONENT).value
        break
      case p.MSG_BATTLE_UPDATE:
        this.#strike(m)
        break
      case p.MSG_CHAT:
      case p.MSG_BATTLE_CHAT:
        this.chat.push(m.value)
        break
    }
  }

  #survey(map) {
    this.map = map
    const left = map.x - (map.width >> 1), top = map.y - (map.height >> 1)
    map.layers[0]?.forEach((tile, i) => this.#ground.set((left + i % map.width) * 65536 + top + Math.floor(i / map.width), tile))
  }

  #strike(m) {
    const target = this.entities.get(field(m, p.FIELD_BATTLE_TARGET).value)
    if (!target) return
    target.hp = field(m, p.FIELD_BATTLE_HP).value
    target.maxHP = field(m, p.FIELD_BATTLE_MAXHP).value
    this.blows.push({x: target.x, y: target.y, damage: field(m, p.FIELD_BATTLE_DAMAGE).value, mine: target === this.self})
  }
}

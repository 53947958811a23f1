// The character sheet, the shop and the chat.

import * as p from "./protocol.js"
import {byId, element, fill, log} from "./dom.js"
import {imageName, sprite} from "./sprites.js"

const shown = new Map()

// show fills an element if its data has changed. A button that was replaced at every
// message would lose the click that had begun on it.
function show(id, data, render = text => [text]) {
  const key = JSON.stringify(data)
  if (shown.get(id) !== key) fill(byId(id), ...render(data))
  shown.set(id, key)
}

// button returns one that sends a command: main.js listens for them all.
function button(label, command, className = "") {
  const b = element("button", {className}, label)
  b.dataset.command = command
  return b
}

function row(name, detail, ...buttons) {
  return element("li", {}, button(name, "look " + name, "item"), element("small", {}, detail), ...buttons)
}

function meter(id, value = 0, max = 1, unit) {
  const [bar, label] = byId(id).children
  Object.assign(bar, {max, value})
  fill(label, `${value} / ${max} ${unit}`)
}

export function showPanels(view) {
  const {figures, self, map, shop} = view
  show("name", self?.name ?? "")
  show("level", `Level ${figures[p.FIELD_INFO_LEVEL] ?? 1} ${imageName(self?.image)}`)
  show("cash", figures[p.FIELD_INFO_CASH] ?? 0)
  show("damage", figures[p.FIELD_INFO_DAM] ?? 0)
  show("armour", figures[p.FIELD_INFO_ARC] ?? 0)
  meter("health", figures[p.FIELD_INFO_HP], figures[p.FIELD_INFO_MAXHP], "hp")
  meter("exp", figures[p.FIELD_INFO_EXP], figures[p.FIELD_INFO_NEXTLEVEL], "exp")
  const face = byId("portrait").getContext("2d")
  face.reset()
  face.drawImage(sprite(self?.image), 0, 0)

  show("place", `${view.tile(map.x, map.y)} · ${map.x} ${map.y}`)
  show("foe", view.opponent && "Fighting: " + view.opponent)
  show("actions", view.actions, actions => actions.map(action => button(action, action)))

  byId("shop").hidden = !shop
  show("wares", shop ?? [], items => items.map(({name, cost, units}) => row(name, `${cost} ${units}`, button("Buy", "buy 1 " + name))))
  show("pack", [view.inventory, Boolean(shop)], ([items]) => items.map(({name, count, cost}) =>
    row(name, count > 1 ? "×" + count : "", button("Use", "use " + name), shop ? button("Sell " + cost, "sell 1 " + name) : button("Drop", "drop " + name))))
  show("worn", view.equipment, slots => slots.map(({value}) => row(value, "", button("Remove", "unwear " + value))))

  for (const line of view.chat.splice(0)) showLine(line)
}

// showLine adds to the chat, and to the news that a small screen shows while the chat is hidden.
export function showLine(line) {
  const [, speaker, words] = line.match(/^(\p{L}+ (?:says|gossips|tells you):)(.*)$/su) ?? []
  const paragraph = speaker ? element("p", {className: "speech"}, element("b", {}, speaker), words) : element("p", {}, line)
  log(byId("lines"), paragraph)
  if (document.body.dataset.tab !== "chat") log(byId("news"), paragraph.cloneNode(true))
}

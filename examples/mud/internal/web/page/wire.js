// The panel that shows each message as it passes, by its symbols.

import * as p from "./protocol.js"
import {byId, element, fill, log} from "./dom.js"

const movement = [p.MSG_MOVE, p.MSG_UPDATE_MAP, p.MSG_ADD_ENTITY, p.MSG_REMOVE_ENTITY]
const counts = {sent: 0, received: 0}

const token = (className, text) => element("span", {className}, text)

export function trace(m, sent) {
  const way = sent ? "sent" : "received"
  counts[way]++
  fill(byId("counts"), `↑ ${counts.sent}  ↓ ${counts.received}`)
  if (movement.includes(m.name) && !byId("moves").checked) return
  const row = print(m, p[way][m.name])
  row.className = way
  log(byId("messages"), row)
}

export function clearTrace() {
  counts.sent = counts.received = 0
  fill(byId("counts"))
  fill(byId("messages"))
}

// print returns a message in something like the text form. What the schema marks
// secret never reaches the page.
function print(m, shape = {}) {
  const row = element("div", {}, token("symbol", shape.symbol ?? m.name), " ")
  if (m.id !== undefined) row.append(token("id", "@" + m.id), " ")
  if (shape.secret) {
    row.append(token("secret", "hidden"))
  } else if (m.type === "list" && m.value.length > 0) {
    row.append(...m.value.map(f => print(f, shape.fields?.[f.name] ?? shape.each)))
  } else {
    row.append(token("type", m.type), " ", token(m.type === "string" ? "text" : "value", shape.values?.[m.value] ?? summary(m)))
  }
  return row
}

function summary({type, name, value}) {
  const quote = JSON.stringify
  switch (type) {
    case "notify": return ""
    case "long": return value
    case "byte": return name === p.MSG_MOVE ? `'${String.fromCharCode(value)}'` : value
    case "map": return `${value.width}×${value.height} at ${value.x} ${value.y}`
    case "entity-update": return `${quote(value.name)} at ${value.x} ${value.y}`
    case "transaction": return value.map(item => `${item.count} ${quote(item.name)} ${item.cost} ${item.units}`).join(", ")
    default: return quote(value)
  }
}

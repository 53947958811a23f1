// Names come from other players, so they are only ever set as text.
import { color } from "./paint.js"

const byId = id => document.getElementById(id)
let shownScores = ""

function element(tag, text, hue) {
  const e = document.createElement(tag)
  e.textContent = text
  if (hue !== undefined) e.style.color = color(hue, 75)
  return e
}

function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text
}

export const showStatus = text => setText("status", text)

export function showEnding(text) {
  document.body.className = "ended"
  byId("status").role = "alert"
  showStatus(text)
}

export function showNews({ text, hue }) {
  const news = byId("news"), line = element("li", text, hue)
  line.onanimationend = () => line.remove()
  news.append(line)
  if (news.children.length > 6) news.firstChild.remove()
}

export function showBanner({ text, hue }) {
  const line = element("p", text, hue)
  line.onanimationend = () => line.remove()
  byId("banner").append(line)
}

export function showPanels({ status, stalled, paused, field, you, charge, scores, winner, heading }) {
  showStatus(status)
  document.body.classList.toggle("stalled", stalled)
  document.body.classList.toggle("ended", paused)
  byId("status").role = paused ? "alert" : null
  setText("winner", winner && `${winner} won the last round`)
  setText("goal", heading ?? `First to ${field.goal}`)
  byId("hull").value = you?.level ?? 0
  byId("charge").value = charge
  if (shownScores === JSON.stringify(scores)) return
  shownScores = JSON.stringify(scores)
  byId("scores").replaceChildren(...scores.map(({ name, hue, points, bot, you }) => {
    const line = element("li", "")
    line.className = you ? "you" : bot ? "bot" : ""
    line.append(element("span", name, hue), element("span", points))
    return line
  }))
}

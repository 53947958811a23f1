// Joins the session to the view, and the keys and clicks to the session.

import * as p from "./protocol.js"
import * as form from "./form.js"
import {byId, fill} from "./dom.js"
import {showPanels} from "./panels.js"
import {Scene} from "./scene.js"
import {Session} from "./session.js"
import {titleView} from "./title.js"
import {View} from "./view.js"
import {trace} from "./wire.js"

const page = document.body.dataset
const scene = new Scene(byId("map"), titleView())
const command = byId("command")
let session = null // while playing

function setState(state, words) {
  page.state = state
  fill(byId("status"), words)
}

// play resolves to the reason that the session ended, which is empty after "quit".
function play(player, pass) {
  const url = new URL("ws", location.href)
  url.protocol = url.protocol.replace("http", "ws")
  return new Promise(leave => {
    let view = null
    const opening = new Session(url, player, pass, {
      trace, leave,
      ask: questions => form.ask(questions, view
        ? {title: "A question", submit: "Answer", decline: "Not now"}
        : {title: "A new player", note: "Nobody has that name yet.", submit: "Begin", decline: "Back"}),
      join(id) {
        session = opening
        scene.view = view = new View(id)
        byId("lines").replaceChildren()
        setState("in", "Connected")
      },
      apply(m) {
        view?.apply(m)
        if (view) showPanels(view)
      },
    })
  })
}

const headings = {ArrowUp: "n", ArrowDown: "s", ArrowLeft: "w", ArrowRight: "e"}
let nextStep = 0

addEventListener("keydown", event => {
  if (!session || form.isOpen() || event.ctrlKey || event.metaKey || event.altKey) return
  const heading = headings[event.key]
  if (heading && !(event.target === command && command.value) && !event.target.matches(".scroller")) {
    event.preventDefault()
    if (event.timeStamp < nextStep) return // a held key repeats faster than anyone may walk
    nextStep = event.timeStamp + p.stepEvery
    session.command(heading)
  } else if (/^\S$/u.test(event.key)) {
    page.tab = "chat"
    command.focus()
  }
})

byId("prompt").onsubmit = event => {
  event.preventDefault()
  if (command.value.trim()) session?.command(command.value)
  command.value = ""
}

addEventListener("click", ({target}) => {
  const {command, tab} = target.closest("button")?.dataset ?? {}
  if (command) session?.command(command)
  if (tab) page.tab = tab
})

// A click on the map does the obvious thing. The server decides what comes of it.
byId("map").onclick = event => {
  if (!session) return
  const {x, y} = scene.squareAt(event.offsetX, event.offsetY)
  const e = [...scene.view.entities.values()].findLast(e => e.x === x && e.y === y && e !== scene.view.self)
  const verb = e && verbFor(e)
  session.command(verb ? `${verb} ${e.id}` : `goto ${x} ${y}`)
}

function verbFor(e) {
  switch (e.kind) {
    case p.ENTITY_KIND_GAME_SHOP: return null // one trades by standing on it
    case p.ENTITY_KIND_ITEM: return "get"
    case p.ENTITY_KIND_MOBILE: return "attack"
    case p.ENTITY_KIND_PROP: return "talk"
    default: return "look"
  }
}

for (let player = "", trouble = ""; ;) {
  const [name, pass] = await form.ask([
    {name: 0, prompt: "Name", options: [], text: player, autocomplete: "username"},
    {name: 1, prompt: "Password", options: [], hidden: true, autocomplete: "current-password"},
  ], {title: "Good evening", note: trouble || "Log in, or give a new name to make a player.", trouble: Boolean(trouble), submit: "Enter"})
  player = name.text.trim()
  setState("out", "Logging in…")
  trouble = await play(player, pass.text)
  session = null
  scene.view = titleView()
  setState("out", "Not connected")
}

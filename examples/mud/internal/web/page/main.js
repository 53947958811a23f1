// Joins the session to the view, and the keys and clicks to the session.

import * as p from "./protocol.js"
import * as form from "./form.js"
import {byId, fill} from "./dom.js"
import {showLine, showPanels} from "./panels.js"
import {Scene} from "./scene.js"
import {Session} from "./session.js"
import {titleView} from "./title.js"
import {View} from "./view.js"
import {clearTrace, trace} from "./wire.js"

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
        ? queryForm(questions)
        : {title: "A new player", note: `Nobody is called “${player}” yet. That will be your name, which everyone sees.`, submit: "Begin", decline: "Back"}),
      join(id) {
        session = opening
        scene.view = view = new View(id)
        setState("in", "Connected")
      },
      apply(m) {
        view?.apply(m)
        if (view) showPanels(view)
      },
    })
  })
}

// A question leaves the keyboard to a player who is in mid-sentence, whose Enter would answer it unread.
// A field of free text would swallow the next sentence too, so it waits to be chosen. A hidden
// one doesn't wait, since a secret must not land in the command box.
function queryForm(questions) {
  const typing = document.activeElement === command && command.value !== ""
  const freeText = questions[0]?.options.length === 0 && !questions[0].hidden
  const takeKeys = !typing && !freeText
  const prompt = questions[0]?.prompt ?? ""
  return {
    title: "A question", submit: "Answer", decline: "Not now",
    takeKeys,
    note: takeKeys ? "" : "To answer, click the question, or press an arrow key while your line is empty.",
    onDecline: () => showLine("You decline the question. " + prompt),
    onTimeout: () => showLine("Time ran out for the question. " + prompt),
  }
}

function showTab(tab) {
  page.tab = tab
  fill(byId("news"))
}

// forgetPlayer leaves nothing for the next person at this browser to read.
function forgetPlayer() {
  showPanels(new View(null))
  showTab("chat")
  fill(byId("lines"))
  clearTrace()
  command.value = ""
}

const headings = {ArrowUp: "n", ArrowDown: "s", ArrowLeft: "w", ArrowRight: "e"}
let nextStep = 0

addEventListener("keydown", event => {
  if (!session || event.target.matches("#form input:not([type=radio])") || event.ctrlKey || event.metaKey || event.altKey) return
  const heading = headings[event.key]
  if (heading && !(event.target === command && command.value) && !event.target.matches(".scroller, #form input")) {
    event.preventDefault()
    if (form.isOpen() && event.repeat) return // still held from walking here
    if (form.isOpen()) return form.focus()
    if (event.timeStamp < nextStep) return // a held key repeats faster than anyone may walk
    nextStep = event.timeStamp + p.stepEvery
    session.command(heading)
  } else if (/^\S$/u.test(event.key)) {
    showTab("chat")
    command.focus()
  }
})

byId("prompt").onsubmit = event => {
  event.preventDefault()
  const bytes = new TextEncoder().encode(command.value).length
  if (bytes > p.maxCommand) return showLine(`That is too long: ${bytes} bytes, and the limit is ${p.maxCommand}. Shorten it, and send it again.`)
  if (command.value.trim()) session?.command(command.value)
  command.value = ""
}

addEventListener("click", event => {
  const button = event.target.closest("button")
  const {command, tab} = button?.dataset ?? {}
  // By the second half of a double click, another button may have moved under the pointer. Only wares stay put.
  if (button && event.detail > 1 && !button.closest("#wares")) return event.preventDefault()
  if (command) session?.command(command)
  if (tab) showTab(tab)
})

// A click on the map does the obvious thing. The server decides what comes of it.
byId("map").onclick = event => {
  if (!session) return
  const {x, y} = scene.squareAt(event.offsetX, event.offsetY)
  const e = meantAmong([...scene.view.entities.values()].filter(e => e.x === x && e.y === y))
  const verb = e && verbFor(e)
  session.command(verb ? `${verb} ${e.id}` : `goto ${x} ${y}`)
}

// meantAmong picks from all that is on one square: a shop until the player is in it, and other players last.
function meantAmong(entities) {
  const {self} = scene.view
  const shop = entities.find(e => e.kind === p.ENTITY_KIND_GAME_SHOP)
  if (shop && !entities.includes(self)) return shop
  const others = entities.filter(e => e !== self && e !== shop)
  return others.findLast(e => e.kind !== p.ENTITY_KIND_PLAYER) ?? others.at(-1)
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
  if (session) forgetPlayer()
  session = null
  scene.view = titleView()
  setState("out", "Not connected")
}

// A session in the JSON form: login, queries and pings, as docs/session.md has them.
// A message is {type, name, id, value}, and the value of a list is more messages.

import * as p from "./protocol.js"

// The server pings a client that has been quiet for 15 s, so this much silence means it is gone.
const silenceLimit = 45_000

// A busy server may take 90 s to check a login, and says nothing meanwhile.
const loginLimit = 120_000

const string = (name, value) => ({type: "string", name, value: value.toWellFormed()})
const list = (name, value) => ({type: "list", name, value})

// field returns the field of a list that has this name, if there is one.
export const field = (m, name) => m.value.find(f => f.name === name)

function questionsIn(m) {
  return m.value.map(q => ({
    name: q.name,
    prompt: field(q, p.FIELD_QUERY_PROMPT).value,
    options: field(q, p.FIELD_QUERY_OPTIONS)?.value ?? [],
    hidden: Boolean(field(q, p.FIELD_QUERY_HIDDEN)?.value),
    timeout: field(q, p.FIELD_QUERY_TIMEOUT)?.value,
  }))
}

// fieldsFor returns answers as two lists. Hidden ones go in the second, which the
// schema marks secret, so no log or dump shows them.
function fieldsFor(answers, openName, secretName) {
  const pick = hidden => answers.filter(a => a.hidden === hidden).map(a => string(a.name, a.text))
  return [list(openName, pick(false)), list(secretName, pick(true))].filter(l => l.value.length > 0)
}

// A Session is one connection. It calls these methods of its owner:
//
//   ask(questions)   for a promise of [{name, hidden, text}], or of null to decline
//   join(id)         when the login has succeeded
//   apply(message)   with each message that is the game's
//   trace(message, sent)   with every message, both ways
//   leave(reason)    once, at the end
export class Session {
  #socket
  #owner
  #login // the fields of MSG_AUTH, until it has succeeded
  #answers = []
  #reason = ""
  #watchdog
  #over = false

  constructor(url, player, pass, owner) {
    this.#owner = owner
    this.#login = [
      string(p.FIELD_AUTH_PLAYER, player),
      string(p.FIELD_AUTH_PASS, pass),
      {type: "int", name: p.FIELD_AUTH_VERSION, value: p.version},
      {type: "strings", name: p.FIELD_AUTH_FEATURES, value: p.features},
    ]
    this.#socket = new WebSocket(url, "dusk.json")
    this.#socket.onopen = () => this.#logIn()
    this.#socket.onclose = () => this.#end(this.#reason || (this.#login ? "The server can't be reached." : "The connection was lost."))
    this.#socket.onmessage = event => {
      this.#watch()
      for (const line of event.data.trimEnd().split("\n")) {
        if (!this.#over) this.#receive(JSON.parse(line))
      }
    }
    this.#watch()
  }

  command(text) {
    this.#send(string(p.MSG_COMMAND, text))
  }

  #watch(limit = silenceLimit) {
    clearTimeout(this.#watchdog)
    this.#watchdog = setTimeout(() => this.#end("The server has stopped answering."), limit)
  }

  #send(m) {
    if (this.#socket.readyState !== WebSocket.OPEN) return
    this.#owner.trace(m, true)
    this.#socket.send(JSON.stringify(m))
  }

  #receive(m) {
    this.#owner.trace(m, false)
    switch (m.name) {
      case p.MSG_AUTH: return this.#verdict(m)
      case p.MSG_QUERY: return this.#query(m)
      case p.MSG_PING: return this.#send({type: "notify", name: p.MSG_PING})
      case p.MSG_QUIT: return this.#end(this.#reason)
      default: return this.#owner.apply(m)
    }
  }

  #logIn() {
    this.#watch(loginLimit)
    this.#send(list(p.MSG_AUTH, [...this.#login, ...fieldsFor(this.#answers, p.FIELD_AUTH_NEWPLAYER, p.FIELD_AUTH_SECRETS)]))
  }

  async #verdict(m) {
    const result = field(m, p.FIELD_AUTH_RESULT)
    const reason = field(m, p.FIELD_AUTH_REASON).value
    if (!this.#login) {
      this.#reason = reason // for the MSG_QUIT that follows
    } else if (result.value === p.AUTH_LOGIN_OK) {
      this.#login = this.#answers = null
      this.#owner.join(result.id)
    } else if (result.value === p.AUTH_LOGIN_INCOMPLETE) {
      clearTimeout(this.#watchdog) // it is the server that waits now
      this.#reason = "The server stopped waiting for your answers."
      const answers = await this.#owner.ask(questionsIn(field(m, p.FIELD_AUTH_NEWPLAYER)))
      this.#reason = ""
      if (!answers) return this.#end("")
      // The server keeps nothing between attempts, so each has every answer so far.
      this.#answers = [...this.#answers.filter(old => !answers.some(a => a.name === old.name)), ...answers]
      this.#logIn()
    } else {
      this.#end(reason)
    }
  }

  async #query(m) {
    const answers = await this.#owner.ask(questionsIn(m))
    this.#send({...list(p.MSG_QUERY, fieldsFor(answers ?? [], p.FIELD_REPLY_ANSWERS, p.FIELD_REPLY_SECRETS)), id: m.id})
  }

  #end(reason) {
    if (this.#over) return
    this.#over = true
    clearTimeout(this.#watchdog)
    this.#socket.close()
    this.#owner.leave(reason)
  }
}

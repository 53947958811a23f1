// The form that puts questions to the player: those of a login, or of a query.

import {byId, element, fill} from "./dom.js"
import {portrait} from "./sprites.js"

const form = byId("form")
let settle = null // ends the form that is open

export const isOpen = () => settle !== null

// dismiss declines the form that is open, if any.
export const dismiss = () => settle?.(null)

// focus puts the cursor in the first field that isn't filled in. In a filled Name, a
// password that is typed again would show.
export const focus = () => [...form.querySelectorAll("input")].find(input => input.checked || input.type !== "radio" && !input.value)?.focus()

// ask resolves to [{name, hidden, text}], or to null if the player declines or the
// questions' time runs out. Without a label for it, there is no declining.
export function ask(questions, {title, note = "", trouble = false, submit, decline, takeKeys = true, onDecline, onTimeout}) {
  dismiss()
  const giveUp = report => {
    dismiss()
    report?.()
  }
  const buttons = element("footer", {}, element("button", {className: "primary"}, submit))
  if (decline) buttons.append(element("button", {type: "button", id: "decline", onclick: () => giveUp(onDecline)}, decline))
  fill(form, element("h2", {}, title), element("p", {id: "note", role: trouble ? "alert" : null}, note), ...questions.map(control), buttons)
  form.hidden = false
  if (takeKeys) focus()

  return new Promise(resolve => {
    const timer = questions[0]?.timeout && setTimeout(() => giveUp(onTimeout), questions[0].timeout)
    settle = answers => {
      clearTimeout(timer)
      settle = null
      form.hidden = true
      form.replaceChildren() // and any password with them
      resolve(answers)
    }
    form.onkeydown = event => {
      if (event.repeat && (event.target.type === "radio" || event.key === "Enter")) event.preventDefault() // still held from before the form
      if (event.key === "Escape" && decline) giveUp(onDecline)
    }
    form.onsubmit = event => {
      event.preventDefault()
      const data = new FormData(form)
      settle(questions.map(({name, hidden, options}) => {
        const given = data.get("q" + name)
        return {name, hidden, text: options.length > 0 ? options[given] : given}
      }))
    }
  })
}

function control(q) {
  const name = "q" + q.name
  if (q.options.length === 0) {
    return element("label", {}, q.prompt, element("input", {
      name, type: q.hidden ? "password" : "text", defaultValue: q.text ?? "", maxLength: 1000,
      autocomplete: q.autocomplete ?? "off", autocapitalize: "off", spellcheck: false,
    }))
  }
  return element("fieldset", {}, element("legend", {}, q.prompt), ...q.options.map((option, i) =>
    element("label", {className: "option"}, element("input", {type: "radio", name, value: i, checked: i === 0}), portrait(option) ?? "", option)))
}

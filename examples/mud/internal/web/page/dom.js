// The only way in which text from the server gets into the page.

export const byId = id => document.getElementById(id)

// visible spells out each character that could fake a line or turn text around, as
// dialect.Visible does in Go.
export function visible(text) {
  return String(text).replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, c => {
    const code = c.charCodeAt(0).toString(16)
    return c < "\x80" ? "\\x" + code.padStart(2, "0") : "\\u" + code.padStart(4, "0")
  })
}

// element makes an element. A child that is a string becomes text, never markup.
export function element(tag, properties, ...children) {
  const e = Object.assign(document.createElement(tag), properties)
  fill(e, ...children)
  return e
}

export function fill(e, ...children) {
  e.replaceChildren(...children.map(child => child instanceof Node ? child : visible(child)))
}

// log adds a row to a list, and keeps only the latest. The list's scrolling parent
// is a reversed column, which makes it follow the end unless the reader scrolls back.
export function log(list, row) {
  list.append(row)
  if (list.childElementCount > 300) list.firstElementChild.remove()
}

// Text by template, as docs/wire/phrases.md has it. A server's welcome has the templates. From then on it may send an
// index and arguments in place of any string, and the session turns those back into strings before a handler sees them.

import { list, string, withId } from "../construct.js";
import { Type } from "../containers.js";
import { DuskError } from "../error.js";
import type { Message } from "../message.js";
import { Parser } from "../parser.js";
import { encodeUTF8 } from "../text.js";
import { FIELD_AUTH_PHRASES, MSG_ROOM } from "./names.js";

const TYPE_PHRASE = 68;
const MAX_TEMPLATE_BYTES = 1000;
const MAX_TEMPLATES = 4096;
const MAX_TABLE_BYTES = 131_072;
const MAX_STRING_BYTES = 65_535;
const MAX_EXPANDED_BYTES = 1_048_576;

interface Template {
  /** The names of the arguments, in their order on the wire. */
  readonly holes: readonly string[];
  /** Text, or the index of an argument. */
  readonly parts: readonly (string | number)[];
}

/** Reads a template, or with an original, a translation of that. */
function parseTemplate(text: string, original?: Template): Template {
  if (encodeUTF8(text).length > MAX_TEMPLATE_BYTES) {
    throw new DuskError("too-large", `a template has more than ${MAX_TEMPLATE_BYTES} bytes`);
  }
  const holes = [...(original?.holes ?? [])];
  const parts = [...text.matchAll(/\{\{|\}\}|\{(\w+)\}|[{}]|[^{}]+/g)].map(([token, hole]) => {
    if (token === "{" || token === "}") {
      throw new DuskError("syntax", `the template ${JSON.stringify(text)} has a stray ${token}`);
    }
    if (hole === undefined) {
      return token === "{{" || token === "}}" ? token.slice(1) : token;
    }
    if (!holes.includes(hole)) {
      if (original !== undefined) {
        throw new DuskError("syntax", `the translation ${JSON.stringify(text)} has {${hole}}, which its key lacks`);
      }
      holes.push(hole);
    }
    return holes.indexOf(hole);
  });
  return { holes, parts };
}

/** Has a client take phrases: give one to ClientOptions.phrases. */
export class Phrases {
  readonly #translations = new Map<string, Template>();

  /** Each key is one of the server's templates, whose holes its translation may move or leave out. A malformed one throws. */
  constructor(translations: Readonly<Record<string, string>> = {}) {
    for (const [key, translation] of Object.entries(translations)) {
      this.#translations.set(key, parseTemplate(translation, parseTemplate(key)));
    }
  }

  /** @internal Reads the table in a welcome. */
  learn(welcome: Message): Phrasebook {
    const texts = welcome.field(FIELD_AUTH_PHRASES)?.asStrings() ?? [];
    if (texts.length > MAX_TEMPLATES || encodeUTF8(texts.join("")).length > MAX_TABLE_BYTES) {
      throw new DuskError("too-large", "the server has too many phrases", [welcome.name, FIELD_AUTH_PHRASES]);
    }
    const original = texts.map((text) => parseTemplate(text));
    const translated = texts.map((text, i) => this.#translations.get(text) ?? (original[i] as Template));
    return new Phrasebook(original, this.#translations.size > 0 ? translated : undefined);
  }
}

/** The templates of one session. */
export class Phrasebook {
  readonly #original: readonly Template[];
  readonly #translated: readonly Template[] | undefined;

  constructor(original: readonly Template[], translated: readonly Template[] | undefined) {
    this.#original = original;
    this.#translated = translated;
  }

  /** Returns a message with strings for its phrases: in the server's words, if check throws at the translation. */
  expand(message: Message, check: (message: Message) => void): Message {
    // What an envelope holds is expanded once it is out, where the schema can judge its translation.
    if (message.name === MSG_ROOM || !holdsPhrase(message)) {
      return message;
    }
    if (this.#translated !== undefined) {
      try {
        const translated = expand(message, this.#translated, { left: MAX_EXPANDED_BYTES });
        check(translated);
        return translated;
      } catch {
        // If the server's words fail too, theirs is the error to report.
      }
    }
    return expand(message, this.#original, { left: MAX_EXPANDED_BYTES });
  }
}

function holdsPhrase(message: Message): boolean {
  return message.type === Type.list ? message.fields().some(holdsPhrase) : message.type === TYPE_PHRASE;
}

function expand(message: Message, table: readonly Template[], budget: { left: number }): Message {
  const { name, id } = message;
  if (message.type === Type.list) {
    const fields = message.fields().map((field) => expand(field, table, budget));
    return id === undefined ? list(name, fields) : withId(list(name, fields), id);
  }
  if (message.type !== TYPE_PHRASE) {
    return message;
  }
  const p = new Parser(message.asBytes());
  const template = table[p.uvarintUpTo(table.length - 1)] as Template;
  const values = template.holes.map(() => (p.bool() ? String(p.varint()) : p.string()));
  p.close();

  const pieces = template.parts.map((part) => (typeof part === "number" ? (values[part] as string) : part));
  // A hole may repeat a long argument hundreds of times, so count before joining.
  if (pieces.reduce((sum, piece) => sum + piece.length, 0) > MAX_STRING_BYTES) {
    throw new DuskError("too-large", "a phrase has more text than a string holds", [name]);
  }
  const text = pieces.join("");
  budget.left -= encodeUTF8(text).length;
  if (budget.left < 0) {
    throw new DuskError("too-large", `a message's phrases come to more than ${MAX_EXPANDED_BYTES} bytes`, [name]);
  }
  return string(name, text);
}

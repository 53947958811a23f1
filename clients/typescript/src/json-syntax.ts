// JSON.parse won't do for the JSON form: it rounds a long that is written as a number, and hides a repeated key.

import { DuskError } from "./error.js";

/** A number as it was written. */
export interface Numeral {
  readonly digits: string;
}

export type JSONValue = string | boolean | null | Numeral | JSONValue[] | Map<string, JSONValue>;

const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const WORD = /true|false|null/y;

class Tokens {
  readonly #text: string;
  #pos = 0;

  constructor(text: string) {
    this.#text = text;
  }

  fail(detail: string): never {
    throw new DuskError("syntax", `${detail}, at character ${this.#pos}`);
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#pos;
    const found = pattern.exec(this.#text)?.[0];
    this.#pos += found?.length ?? 0;
    return found;
  }

  #accept(mark: string): boolean {
    this.#match(SPACE);
    if (this.#text[this.#pos] !== mark) {
      return false;
    }
    this.#pos++;
    return true;
  }

  #expect(mark: string): void {
    if (!this.#accept(mark)) {
      this.fail(`want ${mark}`);
    }
  }

  expectEnd(): void {
    this.#match(SPACE);
    if (this.#pos < this.#text.length) {
      this.fail("text follows the message");
    }
  }

  value(depthLeft: number): JSONValue {
    if (depthLeft < 0) {
      throw new DuskError("too-deep", "the JSON nests deeper than a message may");
    }
    if (this.#accept("[")) {
      const all: JSONValue[] = [];
      this.#each("]", () => all.push(this.value(depthLeft - 1)));
      return all;
    }
    if (this.#accept("{")) {
      return this.#object(depthLeft - 1);
    }
    if (this.#text[this.#pos] === '"') {
      return this.#string();
    }
    const digits = this.#match(NUMBER);
    if (digits !== undefined) {
      return { digits };
    }
    const word = this.#match(WORD) ?? this.fail("want a value");
    return word === "null" ? null : word === "true";
  }

  #each(closing: string, read: () => void): void {
    if (this.#accept(closing)) {
      return;
    }
    do {
      read();
    } while (this.#accept(","));
    this.#expect(closing);
  }

  #object(depthLeft: number): Map<string, JSONValue> {
    const members = new Map<string, JSONValue>();
    this.#each("}", () => {
      const key = this.#string();
      if (members.has(key)) {
        this.fail("a key is repeated");
      }
      this.#expect(":");
      members.set(key, this.value(depthLeft));
    });
    return members;
  }

  #string(): string {
    this.#expect('"');
    let end = this.#pos;
    while (end < this.#text.length && this.#text[end] !== '"') {
      end += this.#text[end] === "\\" ? 2 : 1;
    }
    try {
      const text: string = JSON.parse(this.#text.slice(this.#pos - 1, end + 1));
      this.#pos = end + 1;
      return text;
    } catch {
      this.fail("the string is not valid JSON");
    }
  }
}

/** Reads one JSON value, in which arrays and objects nest at most this deep. */
export function parseJSON(text: string, maxDepth: number): JSONValue {
  const tokens = new Tokens(text);
  const value = tokens.value(maxDepth);
  tokens.expectEnd();
  return value;
}

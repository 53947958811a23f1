import { list, string } from "../construct.js";
import type { Message } from "../message.js";
import { SessionError } from "./errors.js";
import { FIELD_QUERY_HIDDEN, FIELD_QUERY_OPTIONS, FIELD_QUERY_PROMPT, FIELD_QUERY_TIMEOUT } from "./names.js";

export interface Question {
  readonly name: number;
  readonly prompt: string;
  /** With none, the answer is free text. */
  readonly options: readonly string[];
  /** The answer is a secret, which must not be shown. */
  readonly hidden: boolean;
  /** During play, how many milliseconds the server waits. Otherwise 0. */
  readonly timeout: number;
}

/** An answer to each question, in their order, or undefined to decline. */
export type Answers = readonly string[] | undefined;

/** Puts questions to the player. The signal aborts when the connection or session that asked has ended. */
export type Answerer = (questions: readonly Question[], signal: AbortSignal) => Answers | Promise<Answers>;

export function readQuestions(questions: Message | undefined): Question[] {
  return (questions?.fields() ?? []).map((question) => ({
    name: question.name,
    prompt: question.field(FIELD_QUERY_PROMPT)?.asString() ?? "",
    options: question.field(FIELD_QUERY_OPTIONS)?.asStrings() ?? [],
    hidden: (question.field(FIELD_QUERY_HIDDEN)?.asInt() ?? 0) !== 0,
    timeout: question.field(FIELD_QUERY_TIMEOUT)?.asInt() ?? 0,
  }));
}

/** The answers that have been given, with the hidden ones apart, since those go in a field that is secret. */
export class AnswerSheet {
  readonly #answers = new Map<number, { hidden: boolean; field: Message }>();

  /** Takes all the answers, or throws and takes none. */
  add(questions: readonly Question[], answers: readonly string[]): void {
    const checked = questions.map(({ name, prompt, options, hidden }, i) => {
      const answer = answers[i];
      if (answer === undefined || (options.length > 0 && !options.includes(answer))) {
        throw new SessionError("answer", `the answer to ${JSON.stringify(prompt)} is missing, or not an option`);
      }
      return { hidden, field: string(name, answer) };
    });
    for (const answer of checked) {
      this.#answers.set(answer.field.name, answer);
    }
  }

  /** Returns the two lists of answers, less any that is empty. */
  fields(openName: number, secretName: number): Message[] {
    const sorted = [...this.#answers.values()].sort((a, b) => a.field.name - b.field.name);
    const pick = (hidden: boolean): Message[] => sorted.filter((a) => a.hidden === hidden).map((a) => a.field);
    return [list(openName, pick(false)), list(secretName, pick(true))].filter((part) => part.fields().length > 0);
  }
}

import { bytes, int, list, string, strings } from "../construct.js";
import { DuskError } from "../error.js";
import type { Message } from "../message.js";
import type { Connection } from "./connection.js";
import { Redirect, Refusal, SessionError } from "./errors.js";
import * as names from "./names.js";
import type { Credentials, Settings } from "./options.js";
import { AnswerSheet, type Answers, type Question, readQuestions } from "./question.js";

const MAX_ROUNDS = 100;

/** What a client says of itself to one server. */
export interface Introduction extends Credentials {
  readonly features: readonly string[];
  /** The same in each login of one client, so that the server can end a seat that the client has lost. */
  readonly instance?: string | undefined;
  /** Only after a redirect. The server then gets none of the application's fields, and no answers. */
  readonly ticket?: Uint8Array | undefined;
}

/** Returns a MSG_AUTH with the fields that every one has, and more. */
export function loginRequest(settings: Settings, who: Introduction, answers: Message[], more: Message[]): Message {
  return list(names.MSG_AUTH, [
    string(names.FIELD_AUTH_PLAYER, who.player),
    string(names.FIELD_AUTH_PASS, who.pass ?? ""),
    ...answers,
    ...(settings.client ? [string(names.FIELD_AUTH_CLIENT, settings.client)] : []),
    ...(who.instance ? [string(names.FIELD_AUTH_INSTANCE, who.instance)] : []),
    ...(who.ticket?.length ? [bytes(names.FIELD_AUTH_TICKET, who.ticket)] : []),
    int(names.FIELD_AUTH_VERSION, settings.protocol.version || 1),
    strings(names.FIELD_AUTH_FEATURES, who.features),
    ...more,
  ]);
}

/** Returns the no in a server's MSG_AUTH, or undefined if it is a welcome. */
export function readRefusal(reply: Message): Refusal | Redirect | undefined {
  const result = reply.field(names.FIELD_AUTH_RESULT)?.asInt();
  if (result === undefined) {
    throw new DuskError("missing", "the reply to a login has no result", [names.MSG_AUTH]);
  }
  if (result === names.AUTH_LOGIN_OK) {
    return undefined;
  }
  const address = reply.field(names.FIELD_AUTH_ADDRESS)?.asString();
  if (address) {
    return new Redirect(address, reply.field(names.FIELD_AUTH_TICKET)?.asBytes() ?? new Uint8Array(0));
  }
  const reason = reply.field(names.FIELD_AUTH_REASON)?.asString() ?? "";
  return new Refusal(reason, Math.max(reply.field(names.FIELD_AUTH_RETRY)?.asInt() ?? 0, 0), result);
}

export function readVersion(reply: Message): number {
  return reply.field(names.FIELD_AUTH_VERSION)?.asInt() ?? 0;
}

/** Logs in, answering questions for as long as the server has any, and returns the welcome. */
export async function logIn(connection: Connection, settings: Settings, who: Introduction): Promise<Message> {
  const redirected = who.ticket !== undefined;
  const sheet = new AnswerSheet();
  const request = (): Message => {
    const answers = sheet.fields(names.FIELD_AUTH_NEWPLAYER, names.FIELD_AUTH_SECRETS);
    return loginRequest(settings, who, answers, redirected ? [] : [...(settings.fields ?? [])]);
  };

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const sent = request();
    const reply = await connection.exchange(sent, settings.loginTimeout);
    const refusal = readRefusal(reply);
    const version = readVersion(reply);
    const failed = refusal instanceof Refusal && refusal.result !== names.AUTH_LOGIN_INCOMPLETE;
    // The original server sends its questions with a failure too, though no answer would help.
    const questions = failed && version === 0 ? [] : readQuestions(reply.field(names.FIELD_AUTH_NEWPLAYER));
    if (refusal instanceof Redirect || (refusal !== undefined && questions.length === 0)) {
      throw refusal;
    }
    if (version < settings.minVersion) {
      throw new SessionError("version", `the server is version ${version}; want ${settings.minVersion} or later`);
    }
    if (refusal === undefined) {
      return reply;
    }
    if (settings.answer === undefined || redirected) {
      throw refusal;
    }
    sheet.add(questions, await askPlayer(connection, settings, questions));
    if (failed && String(request().wire) === String(sent.wire)) {
      throw refusal; // the same login would fail again
    }
  }
  throw new SessionError("limit", `the server has asked questions ${MAX_ROUNDS} times`);
}

/** Waits for the player's answers, unless the server stops waiting first. */
async function askPlayer(
  connection: Connection,
  settings: Settings,
  questions: Question[],
): Promise<readonly string[]> {
  const { signal } = connection;
  const ended = new Promise<Answers>((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
  const answers = signal.aborted ? undefined : await Promise.race([settings.answer?.(questions, signal), ended]);
  if (signal.aborted) {
    throw readRefusal(await connection.reply()) ?? signal.reason;
  }
  if (answers === undefined) {
    throw new SessionError("answer", "the player declined the login's questions");
  }
  return answers;
}

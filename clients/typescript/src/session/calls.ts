import { Message } from "../message.js";
import type { CallType } from "../protocol.js";
import type { Settings } from "./options.js";

export interface CallOptions {
  /** In milliseconds: 30 s. */
  readonly timeout?: number;
  /** Stops the wait. The server isn't told. */
  readonly signal?: AbortSignal;
}

/** A call that had no result, and no failure of the game's. */
export class CallError extends Error {
  override readonly name: string = "CallError";
  /** The server's word, such as "unhandled", "limit" or "moved", or "deadline" if no reply came in time. */
  readonly code: string;

  constructor(label: string, code: string) {
    super(`session: call ${label}: ${JSON.stringify(code)}`);
    this.code = code;
  }
}

/** The game's no to a call. */
class CallFailure extends CallError {
  readonly call: object;
  readonly failure: unknown;

  constructor(call: { label: string }, failure: unknown) {
    super(call.label, "failure");
    this.call = call;
    this.failure = failure;
  }
}

/** Returns the value after "fails" in a call's declaration, if that is what the call was rejected with. */
export function failureOf<Failure>(call: CallType<unknown, unknown, Failure>, error: unknown): Failure | undefined {
  return error instanceof CallFailure && error.call === call ? (error.failure as Failure) : undefined;
}

interface PendingCall {
  readonly name: number;
  answer(reply: Message): void;
  fail(error: unknown): void;
}

/** The calls of one session that wait for their replies. */
export class Calls {
  readonly #pending = new Map<bigint | undefined, PendingCall>();
  readonly #settings: Settings;
  #lastId = 0n;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async make<Request, Result, Failure>(
    call: CallType<Request, Result, Failure>,
    value: Request,
    { timeout = 30_000, signal }: CallOptions,
    send: (request: Message) => void,
  ): Promise<Result> {
    signal?.throwIfAborted();
    const id = this.#lastId + 1n;
    const request = new Message(call.request.encode({ id, value }));
    this.#lastId = id;

    const reply = new Promise<Message>((answer, fail) => this.#pending.set(id, { name: call.name, answer, fail }));
    const abort = (): void => this.#pending.get(id)?.fail(signal?.reason);
    const expire = (): void => this.#pending.get(id)?.fail(new CallError(call.label, "deadline"));
    const cancelTimer = this.#settings.clock.after(timeout, expire);
    signal?.addEventListener("abort", abort);
    try {
      send(request);
      const { outcome } = call.reply.decode(await reply, this.#settings.limits).value;
      if (outcome?.case === "result") {
        return outcome.value;
      }
      throw outcome?.case === "failure"
        ? new CallFailure(call, outcome.value)
        : new CallError(call.label, outcome?.value ?? "internal");
    } finally {
      cancelTimer();
      signal?.removeEventListener("abort", abort);
      this.#pending.delete(id);
    }
  }

  /** Reports whether a message was the reply to one of them. */
  take(message: Message): boolean {
    const call = this.#pending.get(message.id);
    if (call?.name !== message.name) {
      return false;
    }
    call.answer(message);
    return true;
  }

  failAll(error: Error): void {
    for (const call of this.#pending.values()) {
      call.fail(error);
    }
  }
}

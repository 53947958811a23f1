/** A source of time, in milliseconds. A test may give one of its own. */
export interface Clock {
  /** Never runs backward. */
  now(): number;
  /** Calls a function once, after a wait. It returns a function that cancels that. */
  after(wait: number, call: () => void): () => void;
}

/** A timer that is set for longer fires at once. */
const MAX_TIMER = 0x7fffffff;

export const systemClock: Clock = {
  now: () => performance.now(),
  after(wait: number, call: () => void): () => void {
    const timer = setTimeout(call, Math.min(wait, MAX_TIMER));
    return () => clearTimeout(timer);
  },
};

/** Has one call waiting at most. */
export class Timer {
  readonly #clock: Clock;
  #cancel: (() => void) | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  set(wait: number, call: () => void): void {
    this.stop();
    this.#cancel = this.#clock.after(wait, call);
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}

/** Waits for so many milliseconds, or until the signal aborts. */
export function sleep(clock: Clock, wait: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) {
    return Promise.resolve();
  }
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel();
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.after(wait, wake);
    signal.addEventListener("abort", wake);
  });
}

import type { Clock } from "../session/time.js";

/** In ticks. It hides the loss of two updates. */
const DEFAULT_DELAY = 3;

/**
 * Estimates the authority's tick from the updates as they arrive.
 *
 * The estimate is the tick of an update that would arrive at this moment, and between updates it advances by the local
 * time. Each update corrects a tenth of the error, so that jitter averages out. An error of over a second, and over
 * two ticks, resets the clock instead.
 */
export class TickClock {
  /** The length of a tick, in milliseconds. */
  readonly interval: number;
  /** How many ticks drawing stays behind the estimate. */
  readonly delay: number;

  readonly #local: Clock;
  #observedAt: number | undefined;
  #tick = 0;
  #lag = 0;
  /** The latest answers, since neither runs backward. */
  #now = 0;
  #shown = 0;

  constructor(local: Clock, interval: number, delayMilliseconds: number | undefined) {
    this.#local = local;
    this.interval = interval;
    this.delay = delayMilliseconds === undefined ? DEFAULT_DELAY : delayMilliseconds / interval;
  }

  /** How many ticks before the latest update an entity keeps samples for. */
  get reach(): number {
    return Math.floor(Math.min(this.delay, 1000)) + 8;
  }

  now(): number {
    this.#now = Math.max(this.#now, this.#estimate() + this.#lag / 2);
    return this.#now;
  }

  shown(): number {
    this.#shown = Math.max(this.#shown, this.#estimate() - this.delay);
    return this.#shown;
  }

  observe(tick: number, lag: number): void {
    const estimate = this.#estimate();
    const miss = tick - estimate;
    if (this.#observedAt === undefined || Math.abs(miss) > Math.max(1000 / this.interval, 2)) {
      this.#tick = tick;
      this.#now = 0;
      this.#shown = 0;
    } else {
      this.#tick = estimate + miss / 10;
    }
    this.#observedAt = this.#local.now();
    this.#lag = lag;
  }

  #estimate(): number {
    return this.#observedAt === undefined ? 0 : this.#tick + (this.#local.now() - this.#observedAt) / this.interval;
  }
}

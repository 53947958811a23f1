/** Gives waits that double, each drawn from the upper half of its limit. */
export class Backoff {
  readonly #most: number;
  #limit: number;

  constructor(first: number, most: number) {
    this.#most = most;
    this.#limit = Math.min(first, most);
  }

  next(): number {
    const wait = (this.#limit * (1 + Math.random())) / 2;
    this.#limit = Math.min(2 * this.#limit, this.#most);
    return wait;
  }
}

/** The functions that hear of one event. One that throws doesn't keep the others from hearing. */
export class Listeners<Args extends unknown[]> {
  #all: readonly { listener: (...args: Args) => void }[] = [];

  get empty(): boolean {
    return this.#all.length === 0;
  }

  /** Returns a function that removes the listener again. */
  add(listener: (...args: Args) => void): () => void {
    const entry = { listener };
    this.#all = [...this.#all, entry];
    return () => {
      this.#all = this.#all.filter((other) => other !== entry);
    };
  }

  emit(onError: (error: unknown) => void, ...args: Args): void {
    for (const { listener } of this.#all) {
      try {
        listener(...args);
      } catch (error) {
        onError(error);
      }
    }
  }
}

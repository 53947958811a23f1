import { copyOf } from "./containers.js";
import { DuskError } from "./error.js";
import { Message } from "./message.js";
import { depthLimit, type Limits, Scanner, sizeLimit } from "./scan.js";

/** Finds the messages in a stream of bytes, however that is cut into chunks. */
export class StreamReader {
  readonly #limits: Limits | undefined;
  #scanner: Scanner;
  #buffer: Uint8Array = new Uint8Array(0);
  /** The bytes that wait are those of the buffer from start to end. */
  #start = 0;
  #end = 0;
  /** The bytes of the stream before those that wait. */
  #passed = 0;

  constructor(limits?: Limits) {
    this.#limits = limits;
    this.#scanner = this.#newScanner();
  }

  /** Takes a copy of more bytes. Call next until it has no message. */
  push(chunk: Uint8Array): void {
    if (this.#end + chunk.length > this.#buffer.length) {
      const waiting = this.#waiting();
      this.#buffer = new Uint8Array(2 * waiting.length + chunk.length);
      this.#buffer.set(waiting);
      this.#start = 0;
      this.#end = waiting.length;
    }
    this.#buffer.set(chunk, this.#end);
    this.#end += chunk.length;
  }

  /** Returns the next message, if all of it has arrived. Once it has thrown, it throws the same again. */
  next(): Message | undefined {
    const waiting = this.#waiting();
    try {
      if (!this.#scanner.advance(waiting)) {
        return undefined;
      }
    } catch (error) {
      throw error instanceof DuskError ? this.#inStream(error) : error;
    }
    const size = this.#scanner.pos;
    this.#start += size;
    this.#passed += size;
    this.#scanner = this.#newScanner();
    return new Message(copyOf(waiting, 0, size));
  }

  /** Says that the stream has ended, once next has no message. It throws "truncated" if that was inside one. */
  end(): void {
    if (this.#start < this.#end) {
      throw this.#inStream(this.#scanner.truncated(this.#waiting()));
    }
  }

  #waiting(): Uint8Array {
    return this.#buffer.subarray(this.#start, this.#end);
  }

  #newScanner(): Scanner {
    return new Scanner(sizeLimit(this.#limits), depthLimit(this.#limits));
  }

  #inStream(error: DuskError): DuskError {
    return new DuskError(error.code, error.detail, error.path, this.#passed + (error.offset ?? 0));
  }
}

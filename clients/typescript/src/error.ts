/** Why something was refused. */
export type ErrorCode =
  | "truncated"
  | "unknown-type"
  | "bad-string"
  | "bad-count"
  | "too-deep"
  | "too-large"
  | "trailing"
  | "missing"
  | "wrong-type"
  | "out-of-range"
  | "syntax";

/** What encoding and decoding throw. Its text never shows a value, which may be a secret. */
export class DuskError extends Error {
  override readonly name: string = "DuskError";
  readonly code: ErrorCode;
  readonly detail: string;
  /** The names of the messages around the fault, outermost first. */
  readonly path: readonly number[];
  /** The byte of the input at which the fault is, if there was input. */
  readonly offset: number | undefined;

  constructor(code: ErrorCode, detail: string, path: readonly number[] = [], offset?: number) {
    const places: string[] = [];
    if (offset !== undefined) {
      places.push(`byte ${offset}`);
    }
    if (path.length > 0) {
      places.push(`in ${path.join("/")}`);
    }
    super(["dusk", places.join(", "), code, detail].filter((part) => part !== "").join(": "));
    this.code = code;
    this.detail = detail;
    this.path = path;
    this.offset = offset;
  }
}

/** Throws unless a length is within the max that a schema gives it. */
export function checkLength(length: number, max: number): void {
  if (length > max) {
    throw new DuskError("out-of-range", `a length of ${length}; the schema allows ${max}`);
  }
}

/** Throws unless there are just so many bytes. */
export function checkExact(bytes: Uint8Array, length: number): void {
  if (bytes.length !== length) {
    throw new DuskError("bad-count", `want ${length} bytes, found ${bytes.length}`);
  }
}

/** Returns the error for a number that is not from min to max. */
export function outOfRange(min: number | bigint, max: number | bigint): DuskError {
  return new DuskError("out-of-range", `want ${min} to ${max}`);
}

/** Throws unless value is a whole number from min to max. */
export function checkInteger(value: number, min: number, max: number): void {
  if (!(Number.isInteger(value) && value >= min && value <= max)) {
    throw new DuskError("out-of-range", `want a whole number from ${min} to ${max}`);
  }
}

/** Throws unless value is a bigint from min to max. */
export function checkBigInt(value: bigint, min: bigint, max: bigint): void {
  if (!(typeof value === "bigint" && value >= min && value <= max)) {
    throw new DuskError("out-of-range", `want a bigint from ${min} to ${max}`);
  }
}

/** Returns value, if it is from low to high. A NaN is in no range. */
export function doubleIn(value: number, low: number, high: number): number {
  if (!(value >= low && value <= high)) {
    throw outOfRange(low, high);
  }
  return value;
}

/** Is doubleIn for a 32-bit float, to which the value and both bounds are rounded. */
export function floatIn(value: number, low: number, high: number): number {
  const rounded = Math.fround(value);
  if (!(rounded >= Math.fround(low) && rounded <= Math.fround(high))) {
    throw outOfRange(low, high);
  }
  return rounded;
}

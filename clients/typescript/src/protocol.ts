// How generated code describes a schema's messages and calls.

import { DuskError } from "./error.js";
import { Message } from "./message.js";
import { type About, Reader } from "./reader.js";
import { check, depthLimit, type Limits, pathTo, sizeLimit } from "./scan.js";
import { encode, type Writer } from "./writer.js";

export type Sender = "client" | "server" | "either";

/** What a schema says of itself. */
export interface Protocol {
  readonly name: string;
  /** 0 if the schema gives none. */
  readonly version: number;
  /** Of its entity kinds. */
  readonly fingerprint: number;
}

export interface DecodeOptions extends Limits {
  /** Who sent the message. It decides what a batch may hold, if either side may send that. */
  readonly from?: Sender | undefined;
}

/** A top-level message of a schema, whose value is a T. */
export interface MessageType<T, From extends Sender = Sender> {
  /** Its MSG_ constant. */
  readonly name: number;
  /** Its name in the schema. */
  readonly label: string;
  readonly from: From;
  readonly role: "plain" | "batch" | "request" | "reply";
  readonly unreliable: boolean;
  /** The schema marks it secret, or something that may be inside it. */
  readonly holdsSecret: boolean;

  /** Checks a value and returns its message. As with Node's Buffer, other messages may lie in the same ArrayBuffer. */
  encode(value: T): Uint8Array<ArrayBuffer>;
  /** Checks exactly one message and returns its value, which shares no memory with the input. */
  decode(input: Uint8Array | Message, options?: DecodeOptions): T;
  /** @internal Is decode for the next message of a reader, such as a member of a batch. */
  read(r: Reader, from: Sender): T;
}

/** How a call ended. A newer server may know an outcome that is none of these. */
export interface Reply<Result, Failure> {
  outcome?:
    | { case: "result"; value: Result }
    | { case: "failure"; value: Failure }
    | { case: "error"; value: string }
    | undefined;
}

/** A request that is answered. The id of the two messages pairs them. */
export interface CallType<Request, Result, Failure = never> {
  readonly name: number;
  readonly label: string;
  readonly request: MessageType<About<Request>, "client">;
  readonly reply: MessageType<About<Reply<Result, Failure>>, "server">;
}

type Delivery = "role" | "unreliable" | "holdsSecret";

/** What generated code says of a message. It leaves out the delivery that is usual. */
interface Declaration<T, From extends Sender>
  extends Pick<MessageType<T, From>, "name" | "label" | "from" | "read">,
    Partial<Pick<MessageType<T, From>, Delivery>> {
  write(w: Writer, value: T): void;
}

export function messageType<T, From extends Sender>(declared: Declaration<T, From>): MessageType<T, From> {
  const { write, ...described } = declared;
  return {
    role: "plain",
    unreliable: false,
    holdsSecret: false,
    ...described,
    encode: (value) => encode(value, write),
    decode: (input, options) => decode(declared, input instanceof Message ? input.wire : input, options),
  };
}

function decode<T>(type: Declaration<T, Sender>, bytes: Uint8Array, options: DecodeOptions | undefined): T {
  if (bytes.length > sizeLimit(options)) {
    check(bytes, options);
  }
  const r = new Reader(bytes, 0, depthLimit(options));
  let value: T;
  try {
    if (r.peekName() !== type.name) {
      throw new DuskError("wrong-type", `want the message ${type.label}, whose name is ${type.name}`);
    }
    value = type.read(r, type.from === "either" ? (options?.from ?? "either") : type.from);
  } catch (error) {
    // A fault in the format comes before one against the schema, and the scanner knows its exact place.
    check(bytes, options);
    throw error instanceof DuskError
      ? new DuskError(error.code, error.detail, pathTo(bytes, r.current), r.current)
      : error;
  }
  if (r.pos < bytes.length) {
    check(bytes, options);
  }
  return value;
}

import { Composer } from "../composer.js";
import { custom } from "../construct.js";
import { DuskError } from "../error.js";
import type { Message } from "../message.js";
import { MSG_REPORT } from "../session/names.js";
import { type Kind, type Patch, writePatch } from "./cells.js";
import type { Feed } from "./feed.js";
import type { Term } from "./header.js";
import { writeId, writeStream } from "./stream.js";

const TYPE_REPORT = 97;
const MAX_REPORT_BYTES = 1100;
const MAX_REQUEST_BYTES = 1060;
const MAX_WAITING = 1024;
/** The type code, name and length before a payload that is large enough to matter. */
const HEAD_BYTES = 4;

const CODES = { input: 0, write: 1, create: 2, destroy: 3 } as const;

export interface EntityRequest {
  readonly verb: "write" | "create" | "destroy";
  readonly id: bigint;
  readonly kind: Kind;
  readonly patch: Patch;
}

export type Request = EntityRequest | { readonly verb: "input"; readonly message: Message };

/** The requests of one stream that have yet to take effect. Each report repeats them. */
export class Outbox {
  requests: readonly Request[] = [];
  /** How many ids the mirror has made. */
  created = 0;
  /** The number of the request before those that wait. */
  #applied = 0;

  add(request: Request): void {
    if (this.requests.length === MAX_WAITING) {
      throw new DuskError("bad-count", `the authority has yet to apply ${MAX_WAITING} requests`);
    }
    const size = Math.ceil((bitsOf(request) + 1) / 8);
    if (size > MAX_REQUEST_BYTES) {
      throw new DuskError("too-large", `a request takes ${size} bytes, and the limit is ${MAX_REQUEST_BYTES}`);
    }
    this.requests = [...this.requests, request];
  }

  /** Drops the requests up to the one of this number. */
  confirm(applied: number): void {
    const count = Math.min(Math.max(applied - this.#applied, 0), this.requests.length);
    this.requests = this.requests.slice(count);
    this.#applied += count;
  }

  /** Returns a report with a vocabulary, or else with as many requests as fit. */
  report({ stream, latest, base, earlier }: Feed, vocabulary: readonly Term[] | undefined): Message {
    const span = Math.max(latest - base - 1, 0);
    const c = writeStream(new Composer(), stream);
    c.uvarint(latest).small(span).bits(BigInt.asUintN(span, earlier), span);
    c.bool(vocabulary !== undefined);
    if (vocabulary !== undefined) {
      c.small(vocabulary.length);
      for (const { kind, fields, sum } of vocabulary) {
        c.bits(kind, 8).bits(fields, 6).bits(sum, 32);
      }
      c.uvarint(this.#applied + 1);
    } else if (this.requests.length > 0) {
      c.uvarint(this.#applied + 1);
      for (const [i, request] of this.requests.entries()) {
        if (i > 0 && HEAD_BYTES + Math.ceil((c.length + bitsOf(request) + 1) / 8) > MAX_REPORT_BYTES) {
          break;
        }
        writeRequest(c, request);
      }
    }
    return custom(MSG_REPORT, TYPE_REPORT, c.payload());
  }
}

function bitsOf(request: Request): number {
  const c = new Composer();
  writeRequest(c, request);
  return c.length;
}

function writeRequest(c: Composer, request: Request): void {
  c.bits(CODES[request.verb], 2);
  if (request.verb === "input") {
    c.bytes(request.message.wire);
  } else {
    writeId(c, request.id);
    writePatch(c, request.kind, request.patch);
  }
}

/** Returns a request without the fields that the authority lacks, or undefined if it then asks nothing. */
export function trim(request: Request, shared: readonly Term[] | undefined): Request | undefined {
  if (shared === undefined || request.verb === "input") {
    return request;
  }
  const term = shared.find(({ kind }) => kind === request.kind.number);
  const fields = request.patch.fields.filter((field) => field <= (term?.fields ?? 0));
  if (term === undefined || (request.verb === "write" && fields.length === 0)) {
    return undefined;
  }
  return { ...request, patch: { ...request.patch, fields } };
}

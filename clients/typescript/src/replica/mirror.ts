import { DuskError } from "../error.js";
import type { KindType } from "../kind.js";
import { Message } from "../message.js";
import { Parser } from "../parser.js";
import type { MessageType, Protocol } from "../protocol.js";
import { type Clock, systemClock } from "../session/time.js";
import type { Kind } from "./cells.js";
import { Entity, Timeline } from "./entity.js";
import { Feed } from "./feed.js";
import { type Header, MAX_SLOTS, readHeader, type Term } from "./header.js";
import { Planner, type Step } from "./operations.js";
import { type EntityRequest, Outbox, trim } from "./outbox.js";
import { compareStreams, MAX_MIRROR_COUNT, makeId } from "./stream.js";
import { KindView, type View } from "./view.js";

const TYPE_UPDATE = 96;

export interface MirrorOptions {
  /** The two exports of these names in a generated module. */
  readonly protocol: Pick<Protocol, "fingerprint">;
  readonly kinds: readonly KindType<unknown>[];
  /** How many milliseconds smooth stays behind the arriving updates, so that it has one on either side: 3 ticks. */
  readonly delay?: number;
  /** In place of the system's. */
  readonly clock?: Clock;
  /** Hears what a view's listener throws. The default is console.error. */
  readonly onError?: (error: unknown) => void;
}

/**
 * The entities that one player sees of an authority's world, as docs/wire/replication.md has it. Rooms or a Reporter
 * connects it to a client. The authority's schema may be older or newer than this one's.
 */
export class Mirror {
  readonly #options: MirrorOptions;
  readonly #kinds: ReadonlyMap<number, Kind>;
  readonly #views = new Map<Kind, KindView<unknown>>();
  readonly #entities = new Map<bigint, Entity>();
  #feed: Feed | undefined;
  #outbox = new Outbox();
  #announcing = false;

  constructor(options: MirrorOptions) {
    this.#options = options;
    this.#kinds = new Map(options.kinds.map((kind) => [kind.number, kind]));
    const host = {
      peer: () => this.peer,
      requests: () => this.#outbox.requests,
      ask: (request: EntityRequest) => this.#ask(request),
    };
    for (const kind of options.kinds) {
      this.#views.set(kind, new KindView(kind, host));
    }
  }

  /** The number by which the authority knows this player, or 0n before the first update. */
  get peer(): bigint {
    return this.#feed?.greeting.peer ?? 0n;
  }

  /** The mirror has had all that was in sight when it joined. */
  get synced(): boolean {
    return this.#feed?.synced ?? false;
  }

  /** @internal The milliseconds of a tick, or 0 before the first update. */
  get interval(): number {
    return this.#feed?.greeting.interval ?? 0;
  }

  /** Returns an estimate of the authority's clock at this moment, in ticks. */
  now(): number {
    return this.#feed?.clock.now() ?? 0;
  }

  /** Returns the tick that Remote.smooth shows at this moment. */
  shown(): number {
    return this.#feed?.clock.shown() ?? 0;
  }

  /** Returns the seed that holds at a tick, if the mirror knows of one. */
  seed(tick: number): bigint | undefined {
    return this.#feed?.seeds.filter((seed) => seed.tick <= tick).at(-1)?.seed;
  }

  view<T>(kind: KindType<T>): View<T> {
    const view = this.#views.get(kind);
    if (view === undefined) {
      throw new TypeError(`replica: ${kind.label} is not among the mirror's kinds`);
    }
    return view as KindView<T>;
  }

  /** Queues a message of up to about 1,000 bytes for the authority's next tick. It throws if 1,024 requests wait. */
  input<T>(type: MessageType<T, "client" | "either">, value: T): void {
    // A link or a dump can't see a secret among the bits of a report, to keep it safe.
    if (type.holdsSecret) {
      throw new TypeError(`replica: the input ${type.label} can hold a secret; send it as a message of its own`);
    }
    this.#outbox.add({ verb: "input", message: new Message(type.encode(value).slice()) });
  }

  /**
   * Returns the inputs of a type that the authority had not applied at the latest update, oldest first, as it will
   * decode them. Run on the entity that the player follows, they give its predicted state.
   */
  pending<T>(type: MessageType<T, "client" | "either">): T[] {
    return this.#outbox.requests.flatMap((request) =>
      request.verb === "input" && request.message.name === type.name ? [type.decode(request.message)] : [],
    );
  }

  /** Applies an update, and then runs the listeners. It ignores one that is overtaken. If it throws, no entity has changed. */
  receive(update: Message): void {
    if (this.#announcing) {
      throw new TypeError("replica: receive was called from a listener");
    }
    if (update.type !== TYPE_UPDATE) {
      throw new DuskError("wrong-type", `an update has the type code ${TYPE_UPDATE}`, [update.name]);
    }
    const p = new Parser(update.asBytes());
    const header = readHeader(p);
    const current = this.#feed;
    const order = current === undefined ? 1 : compareStreams(header.stream, current.stream);
    if (order < 0) {
      return;
    }
    const { clock = systemClock, delay } = this.#options;
    const feed = current !== undefined && order === 0 ? current : new Feed(header, clock, delay);
    if (feed === current && header.vocabulary && this.#mustExplain(feed) && feed.shared === undefined) {
      this.#adapt(feed, header.vocabulary);
      return;
    }
    if (header.number <= feed.latest) {
      feed.reportDue ||= header.number === feed.latest;
      return;
    }
    feed.checkBase(header);

    // Until the authority knows of this mirror's schema, its operations can't be read.
    const readable = !this.#differs(feed) || header.base > 0 || header.firstSlot === undefined;
    const steps = readable ? this.#plan(p, feed, header) : [];
    if (feed !== current) {
      this.#follow(feed);
    }
    feed.reportDue = true;
    if (readable) {
      this.#outbox.confirm(header.applied);
      feed.advance(header, () => this.#apply(feed, steps, header));
      this.#announce(steps);
    }
  }

  /** Returns a report for the authority, if the mirror has anything to acknowledge or to ask. */
  flush(): Message | undefined {
    const feed = this.#feed;
    if (feed === undefined || (!feed.reportDue && this.#outbox.requests.length === 0)) {
      return undefined;
    }
    feed.reportDue = false;
    if (!this.#mustExplain(feed)) {
      return this.#outbox.report(feed, undefined);
    }
    return this.#outbox.report(feed, feed.shared ?? this.#options.kinds.map((kind) => termOf(kind)));
  }

  /** Makes the mirror ready for another game. Every entity leaves, and the requests that wait are dropped. */
  reset(): void {
    if (this.#announcing) {
      return;
    }
    const steps = [...this.#entities.values()].map((entity) => ({ entity, before: entity.state }));
    for (const { entity } of steps) {
      this.#remove(entity);
    }
    this.#announce(steps); // first, so that the listeners still have the last game's clock and peer
    this.#feed = undefined;
    this.#outbox = new Outbox();
  }

  #differs(feed: Feed): boolean {
    return feed.greeting.fingerprint !== this.#options.protocol.fingerprint;
  }

  /** Reports whether the authority has another schema, and has yet to show that it knows this one's. */
  #mustExplain(feed: Feed): boolean {
    return this.#differs(feed) && feed.base === 0;
  }

  /** Takes the vocabulary of an authority that lacks some kinds or fields. No request has been sent yet. */
  #adapt(feed: Feed, theirs: readonly Term[]): void {
    feed.shared = theirs.flatMap((term) => {
      const kind = this.#kinds.get(term.kind);
      return kind === undefined ? [] : [termOf(kind, term.fields)];
    });
    feed.reportDue = true;
    this.#outbox.requests = this.#outbox.requests.flatMap((request) => trim(request, feed.shared) ?? []);
  }

  #plan(p: Parser, feed: Feed, header: Header): Step[] {
    const planner = new Planner(p, feed, {
      kinds: this.#kinds,
      entities: this.#entities,
      fresh: feed !== this.#feed,
      newEntity: (id, kind, state) => new Entity(id, kind, state, this),
    });
    return planner.plan(header);
  }

  /** Turns to a new stream. The entities stay, without slots, so that one that it creates again is a change at most. */
  #follow(feed: Feed): void {
    if (this.#feed !== undefined) {
      this.#outbox = new Outbox(); // nobody can say which of the requests took effect
    }
    for (const entity of this.#entities.values()) {
      entity.hasSlot = false;
      entity.baselines = new Timeline();
      entity.samples = new Timeline();
    }
    this.#feed = feed;
  }

  /** Carries out the steps, and adds those of the entities that an earlier stream has left behind. */
  #apply(feed: Feed, steps: Step[], { synced }: Header): void {
    for (const { entity, slot = -1, after } of steps) {
      if (after === undefined) {
        feed.slots.delete(slot);
        this.#remove(entity);
        continue;
      }
      this.#entities.set(entity.id, entity);
      this.#views.get(entity.kind)?.entities.set(entity.id, entity);
      feed.slots.set(slot, entity);
      entity.hasSlot = true;
      feed.record(entity, after);
    }
    // They go once they are known to be out of sight, or if hosts that never sync have made too many of them.
    if ((synced && !feed.synced) || this.#entities.size > feed.slots.size + MAX_SLOTS) {
      for (const entity of [...this.#entities.values()].filter(({ hasSlot }) => !hasSlot)) {
        this.#remove(entity);
        steps.push({ entity, before: entity.state });
      }
    }
  }

  #remove(entity: Entity): void {
    this.#entities.delete(entity.id);
    this.#views.get(entity.kind)?.entities.delete(entity.id);
  }

  #announce(steps: readonly Step[]): void {
    this.#announcing = true;
    try {
      for (const step of steps) {
        this.#views.get(step.entity.kind)?.announce(step, this.#options.onError ?? console.error);
      }
    } finally {
      this.#announcing = false;
    }
  }

  #ask(request: EntityRequest): bigint {
    const creates = request.verb === "create";
    const id = creates ? this.#nextId() : request.id;
    const trimmed = trim({ ...request, id }, this.#feed?.shared);
    if (trimmed !== undefined) {
      this.#outbox.add(trimmed);
      this.#outbox.created += creates ? 1 : 0;
    } else if (creates) {
      throw new DuskError("unknown-type", `the authority has no kind ${request.kind.label}`);
    }
    return id;
  }

  #nextId(): bigint {
    if (this.#feed === undefined) {
      throw new DuskError("missing", "a mirror has no ids to give before its first update");
    }
    if (this.#outbox.created === MAX_MIRROR_COUNT) {
      throw new DuskError("bad-count", "no ids are left; the player has to join again");
    }
    return makeId(this.#feed.stream, this.#outbox.created + 1);
  }
}

/** Describes the declared fields of a kind, up to so many. */
function termOf(kind: Kind, most: number = kind.fields.length): Term {
  const fields = Math.min(most, kind.fields.length - 1);
  return { kind: kind.number, fields, sum: kind.sums[fields] as number };
}

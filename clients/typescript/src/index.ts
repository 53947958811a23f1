// What a program uses. Generated code has its own way in, generated.ts.

export type { Tail } from "./bits.js";
export { Composer } from "./composer.js";
export {
  byte,
  bytes,
  custom,
  double,
  entityUpdate,
  float,
  int,
  list,
  long,
  notify,
  short,
  string,
  strings,
  tileMap,
  transaction,
  withId,
} from "./construct.js";
export { MIN_LONG as NO_TIME, Type } from "./containers.js";
export { DuskError, type ErrorCode } from "./error.js";
export { Huffman } from "./huffman.js";
export { fromJSON } from "./json-read.js";
export { toJSON } from "./json-write.js";
export type { KindType } from "./kind.js";
export { Message, parse } from "./message.js";
export { Parser } from "./parser.js";
export type { CallType, DecodeOptions, MessageType, Protocol, Reply, Sender } from "./protocol.js";
export type { Quat, Vec2, Vec3 } from "./quat.js";
export type { About } from "./reader.js";
export type { EntityUpdate, Item, TileMap } from "./records.js";
export type { Remote } from "./replica/entity.js";
export { Mirror, type MirrorOptions } from "./replica/mirror.js";
export { Reporter } from "./replica/reporter.js";
export type { View } from "./replica/view.js";
export type { Limits } from "./scan.js";
export { CallError, type CallOptions, failureOf } from "./session/calls.js";
export { Client } from "./session/client.js";
export { Refusal, SessionError, type SessionErrorCode } from "./session/errors.js";
export type { ClientOptions, Credentials } from "./session/options.js";
export { Phrases } from "./session/phrases.js";
export type { Answerer, Answers, Question } from "./session/question.js";
export { type Entry, type RoomRequest, Rooms } from "./session/rooms.js";
export type { Session } from "./session/session.js";
export type { Clock } from "./session/time.js";
export { StreamReader } from "./stream.js";
export { StringReceiver, StringSender, StringTable, type TableLimits } from "./tables.js";
export { fromHex, toHex } from "./text.js";

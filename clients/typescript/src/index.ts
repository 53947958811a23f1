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
  withName,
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
export type { Limits } from "./scan.js";
export { StreamReader } from "./stream.js";
export { StringReceiver, StringSender, StringTable, type TableLimits } from "./tables.js";
export { fromHex, toHex } from "./text.js";

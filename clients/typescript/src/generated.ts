// What generated code uses. It is written together with that code, so it may change with any release.

export * from "./arrays.js";
export * from "./batch.js";
export type { Tail } from "./bits.js";
export * from "./collections.js";
export type { Composer } from "./composer.js";
export { MIN_LONG as NO_TIME } from "./containers.js";
export { doubleIn, floatIn } from "./error.js";
export * from "./fields.js";
export type { CellReader, CellWriter, KindType } from "./kind.js";
export type { Message } from "./message.js";
export type { Parser } from "./parser.js";
export * from "./protocol.js";
export type { Quat, Vec2, Vec3 } from "./quat.js";
export type { About, Reader } from "./reader.js";
export * from "./records.js";
export { toHex } from "./text.js";
export type { Writer } from "./writer.js";

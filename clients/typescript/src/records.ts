// DuskZ's three containers that have parts of their own: the map, the entity-update and the transaction.

import { ID_SIZE, int16At, int32At, load, MAX_ITEMS, MAX_LONG, MIN_LONG, Type, uint8At } from "./containers.js";
import { checkBigInt, checkInteger, checkLength, DuskError } from "./error.js";
import type { Reader } from "./reader.js";
import { flawOfGrid, MAX_SIZE } from "./scan.js";
import type { Writer } from "./writer.js";

/** A rectangle of tiles, in layers. */
export interface TileMap {
  x: number;
  y: number;
  width: number;
  height: number;
  /** The layer that entities stand on. */
  ground: number;
  layers: number;
  /** Row by row, and layer after layer. */
  tiles: Int16Array;
}

/** Something that comes into view. */
export interface EntityUpdate {
  id: bigint;
  name: string;
  kind: number;
  x: number;
  y: number;
  image: number;
  step: number;
  /** The second copy of the id, which the format carries, if it differs. */
  id2?: bigint | undefined;
}

/** One row of a transaction. */
export interface Item {
  name: string;
  count: number;
  cost: number;
  units: string;
}

export function newTileMap(): TileMap {
  return { x: 0, y: 0, width: 0, height: 0, ground: 0, layers: 0, tiles: new Int16Array(0) };
}

export function newEntityUpdate(): EntityUpdate {
  return { id: 0n, name: "", kind: 0, x: 0, y: 0, image: 0, step: 0 };
}

function readShort(r: Reader): number {
  return int16At(r.bytes, r.take(2));
}

function writeShorts(w: Writer, values: readonly number[] | Int16Array): void {
  let at = w.reserve(2 * values.length);
  for (const value of values) {
    checkInteger(value, -0x8000, 0x7fff);
    w.view.setInt16(at, value);
    at += 2;
  }
}

function tileCount({ width, height, layers }: Omit<TileMap, "tiles">): number {
  const flaw = flawOfGrid(width, height, layers);
  if (flaw !== undefined) {
    throw new DuskError("bad-count", flaw);
  }
  return width * height * layers;
}

export function readTileMap(r: Reader): TileMap {
  r.expect(Type.map);
  const head = {
    x: readShort(r),
    y: readShort(r),
    width: readShort(r),
    height: readShort(r),
    ground: readShort(r),
    layers: readShort(r),
  };
  const count = tileCount(head);
  const start = r.take(2 * count);
  const tiles = new Int16Array(count);
  for (let i = 0; i < count; i++) {
    tiles[i] = int16At(r.bytes, start + 2 * i);
  }
  return { ...head, tiles };
}

export function writeTileMap(w: Writer, name: number, map: TileMap): void {
  w.header(Type.map, name, 0);
  writeShorts(w, [map.x, map.y, map.width, map.height, map.ground, map.layers]);
  const count = tileCount(map);
  if (map.tiles.length !== count) {
    throw new DuskError("bad-count", `${map.tiles.length} tiles, but width, height and layers make ${count}`);
  }
  writeShorts(w, map.tiles);
}

export function readEntityUpdate(r: Reader): EntityUpdate {
  const start = r.expectId();
  r.expect(Type.entityUpdate);
  const id2 = load(r.bytes, r.take(ID_SIZE), ID_SIZE).getBigInt64(0);
  const { id, value: name } = r.about(start, r.str());
  const kind = (uint8At(r.bytes, r.take(1)) << 24) >> 24;
  const update = { id, name, kind, x: readShort(r), y: readShort(r), image: readShort(r), step: readShort(r) };
  return id2 === id ? update : { ...update, id2 };
}

export function writeEntityUpdate(w: Writer, name: number, update: EntityUpdate): void {
  let at = w.header(Type.entityUpdate, name, 2 * ID_SIZE);
  for (const id of [update.id, update.id2 ?? update.id]) {
    checkBigInt(id, MIN_LONG, MAX_LONG);
    w.view.setBigInt64(at, id);
    at += ID_SIZE;
  }
  w.str(update.name);
  checkInteger(update.kind, -0x80, 0x7f);
  at = w.reserve(1);
  w.view.setInt8(at, update.kind);
  writeShorts(w, [update.x, update.y, update.image, update.step]);
}

export function readTransaction(r: Reader, maxCount: number = MAX_ITEMS): Item[] {
  r.expect(Type.transaction);
  const rows = r.count(MAX_ITEMS);
  checkLength(rows, maxCount);
  const items: Item[] = [];
  while (items.length < rows) {
    const name = r.str();
    const at = r.take(8);
    items.push({ name, count: int32At(r.bytes, at), cost: int32At(r.bytes, at + 4), units: r.str() });
  }
  return items;
}

export function writeTransaction(w: Writer, name: number, items: readonly Item[], maxCount: number = MAX_SIZE): void {
  w.setCount(w.header(Type.transaction, name, 2), items.length, MAX_ITEMS);
  checkLength(items.length, maxCount);
  for (const item of items) {
    w.str(item.name);
    checkInteger(item.count, -0x80000000, 0x7fffffff);
    checkInteger(item.cost, -0x80000000, 0x7fffffff);
    const at = w.reserve(8);
    w.view.setInt32(at, item.count);
    w.view.setInt32(at + 4, item.cost);
    w.str(item.units);
  }
}

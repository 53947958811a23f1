// The code that docs/typescript.md shows of the format. It is here to be compiled.

import { MsgOrderFromClient, newDish } from "../generated/kitchen.dusk.js";
import { int, list, parse, type StreamReader, string, toJSON, withId } from "../src/index.js";

export function typed(): number {
  const wire = MsgOrderFromClient.encode(newDish({ name: "pie" })); // a Uint8Array
  const dish = MsgOrderFromClient.decode(wire);
  dish.serves += 1; // it had its default, 2
  return dish.serves;
}

export function untyped(): string | undefined {
  const login = list(0, [string(3, "ada"), withId(int(9, 7), 195n)]);
  const player = parse(login.wire).field(3)?.asString();
  return player;
}

export function print(reader: StreamReader, chunk: Uint8Array): void {
  reader.push(chunk);
  for (let message = reader.next(); message !== undefined; message = reader.next()) {
    console.log(toJSON(message));
  }
}

// The program for conformtest.Typed. Its argument is a compiled module that duskgen wrote.

import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { messages } = await import(pathToFileURL(process.argv[2]));

function answer(line) {
  const [from, name, hex] = line.split(" ");
  const type = messages.find((type) => type.name === Number(name) && [from, "either"].includes(type.from));
  let failure = "refused";
  try {
    const value = type.decode(Buffer.from(hex, "hex"), { from });
    failure = "unsendable";
    return Buffer.from(type.encode(value)).toString("hex");
  } catch (error) {
    if (error.name !== "DuskError") {
      throw error;
    }
    return failure;
  }
}

createInterface({ input: process.stdin }).on("line", (line) => console.log(answer(line)));

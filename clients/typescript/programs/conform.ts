// The program that ../conform builds and runs.

import { createInterface } from "node:readline";
import { DuskError, fromHex, parse, toJSON } from "../src/index.js";

function verdict(hex: string): string {
  try {
    return toJSON(parse(fromHex(hex)));
  } catch (error) {
    if (error instanceof DuskError) {
      return JSON.stringify({ error: error.code });
    }
    throw error;
  }
}

// Whoever reads the output may stop early, as head does.
process.stdout.on("error", () => process.exit());
createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY }).on("line", (line) => {
  process.stdout.write(`${verdict(line.trim())}\n`);
});

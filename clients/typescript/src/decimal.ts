// 32-bit floats to and from decimal. JavaScript converts only doubles, and to round twice is now and then wrong.

/** Returns the float nearest to a JSON number. */
export function parseFloat32(decimal: string): number {
  const wide = Number(decimal);
  const below = Math.fround(wide * (1 - Number.EPSILON));
  const above = Math.fround(wide * (1 + Number.EPSILON));
  if (below === above || wide !== (below + above) / 2) {
    return Math.fround(wide);
  }
  // The double lies halfway between two floats, which the decimal may not.
  const side = compareMagnitudes(decimal, wide);
  if (side === 0) {
    return Math.fround(wide);
  }
  return side < 0 ? below : above;
}

/** Compares a decimal exactly with a multiple of 2^-150, as every float and halfway point is. Signs don't count. */
function compareMagnitudes(decimal: string, value: number): number {
  const [mantissa = "", exponent = "0"] = decimal.replace(/^-/, "").toLowerCase().split("e");
  const [whole = "", fraction = ""] = mantissa.split(".");
  const power = BigInt(exponent) - BigInt(fraction.length);
  const left = (BigInt(whole + fraction) << 150n) * 10n ** (power > 0n ? power : 0n);
  const right = BigInt(Math.abs(value) * 2 ** 150) * 10n ** (power < 0n ? -power : 0n);
  return Math.sign(Number(left - right));
}

/** Returns the shortest decimal that reads back as a finite float. Of several, it is the nearest, and then the even. */
export function formatFloat32(value: number): string {
  const magnitude = Math.abs(value);
  for (let places = 0; ; places++) {
    const [mantissa = "", exponent = ""] = magnitude.toExponential(places).split("e");
    const nearest = Number(mantissa.replace(".", ""));
    const scale = Number(exponent) - places;
    const isTie = nearest > 0 && compareMagnitudes(`${10 * nearest - 5}e${scale - 1}`, magnitude) === 0;
    // Above a power of two the floats lie further apart than below it, so the next decimal up may do as well.
    const candidates = isTie && nearest % 2 === 1 ? [nearest - 1, nearest] : [nearest, nearest + 1];
    const found = candidates.map((digits) => `${digits}e${scale}`).find((text) => parseFloat32(text) === magnitude);
    if (found !== undefined) {
      return String(Math.sign(value) * Number(found));
    }
  }
}

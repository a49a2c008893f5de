const GAMMA = 563 / 256;
const LINEAR = Float32Array.from({ length: 256 }, (_, value) => (value / 255) ** GAMMA);

/** The spaces share their white, red and blue, so only green's share in those two differs. */
const GREEN_IN_RED = -0.398_35;
const GREEN_IN_BLUE = -0.042_93;

function encode(linear: number): number {
  const value = linear <= 0.003_130_8 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
  return 255 * value;
}

/** For 8-bit pixels without a profile. sharp converts only from a profile, and ships none for this. */
export function adobeRgbToSrgb(pixels: Buffer): Buffer {
  const result = new Uint8ClampedArray(pixels.length);
  const linear = (at: number): number => LINEAR[pixels.readUInt8(at)] ?? 0;
  for (let at = 0; at < pixels.length; at += 3) {
    const green = linear(at + 1);
    result[at] = encode((1 - GREEN_IN_RED) * linear(at) + GREEN_IN_RED * green);
    result[at + 1] = encode(green);
    result[at + 2] = encode((1 - GREEN_IN_BLUE) * linear(at + 2) + GREEN_IN_BLUE * green);
  }
  return Buffer.from(result.buffer);
}

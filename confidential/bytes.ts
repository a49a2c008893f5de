/** The few ways in which confidential formats lay out bytes. Numbers are big-endian. */
import type { z } from 'zod';
import { parseJson } from '../protocol/parse';
import { ConfidentialError, damaged } from './errors';

export function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Each part after its length. */
export function framed(...parts: (Uint8Array | string)[]): Buffer {
  const all = parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part));
  return Buffer.concat(all.flatMap((part) => [uint32(part.length), part]));
}

/** What is hashed or signed for one purpose cannot stand in for anything else. */
export function labelled(label: string, ...parts: (Uint8Array | string)[]): Buffer {
  return framed(`hyperpubsub ${label}`, ...parts);
}

export function powerOfTwoFrom(least: number): number {
  return least <= 1 ? 1 : 2 ** (32 - Math.clz32(least - 1));
}

/** Filled up with spaces, so that its length says little about its text. */
export function paddedJson(value: unknown, leastBytes: number): Buffer {
  const json = JSON.stringify(value);
  const padded = Buffer.alloc(powerOfTwoFrom(Math.max(Buffer.byteLength(json), leastBytes)), ' ');
  padded.write(json);
  return padded;
}

export function readJson<T>(schema: z.ZodType<T>, bytes: Buffer, what: string): T {
  const value = parseJson(schema, bytes.toString(), 'its content');
  if (value.ok) return value.value;
  throw damaged(what, value.refusal.detail.replace(/\.$/, ''));
}

/** A format starts with four letters and its version. */
export interface Format {
  letters: string;
  version: number;
}

export function magicOf({ letters, version }: Format): Buffer {
  return Buffer.from([...Buffer.from(letters), version]);
}

/** Takes bytes from the front, and refuses what is too short. `what` names it in messages. */
export class Fields {
  private at = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly what: string,
  ) {}

  magic({ letters, version }: Format): this {
    if (this.take(letters.length).toString('latin1') !== letters) {
      throw damaged(this.what, 'it is some other kind of file');
    }
    const found = this.take(1).readUInt8();
    if (found === version) return this;
    if (found < version) throw damaged(this.what);
    const message = `${this.what} was made by a newer hyperpubsub, or is damaged. Upgrade to read it.`;
    throw new ConfidentialError('newer_format', message);
  }

  take(length: number): Buffer {
    if (length > this.bytes.length - this.at) throw damaged(this.what);
    return this.bytes.subarray(this.at, (this.at += length));
  }

  uint32(): number {
    return this.take(4).readUInt32BE();
  }

  framed(): Buffer {
    return this.take(this.uint32());
  }

  rest(): Buffer {
    return this.take(this.bytes.length - this.at);
  }

  end(): void {
    if (this.at !== this.bytes.length) throw damaged(this.what);
  }
}

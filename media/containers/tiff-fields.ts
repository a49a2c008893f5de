export const TAG = {
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  stripOffsets: 273,
  orientation: 274,
  samplesPerPixel: 277,
  stripByteCounts: 279,
  tileOffsets: 324,
  tileByteCounts: 325,
  subDirectories: 330,
  extraSamples: 338,
  iccProfile: 34675,
  gpsDirectory: 34853,
  dngVersion: 50706,
  gpsLatitude: 2,
  gpsLongitude: 4,
} as const;

export const TYPE = { ascii: 2, short: 3, long: 4, rational: 5, undefined: 7 } as const;

const BYTES_BY_TYPE = [1, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 1, 1, 8, 8, 8];

export function bytesPerValue(type: number): number {
  return BYTES_BY_TYPE[type] ?? 1;
}

/** A value, already in the byte order of its file, or a directory of further fields. */
export type Field = { tag: number; type: number; value: Buffer } | { tag: number; fields: Field[] };

const HEADER_BYTES = 8;
const ENTRY_BYTES = 12;

/** A TIFF structure with one top directory. `data` comes straight after the header. */
export function writeTiff(
  fields: Field[],
  { littleEndian = true, data = Buffer.alloc(0) }: { littleEndian?: boolean; data?: Buffer } = {},
): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  const parts: Buffer[] = [];
  let size = 0;

  function append(bytes: Buffer): number {
    const offset = size;
    parts.push(bytes, Buffer.alloc(bytes.length % 2));
    size += bytes.length + (bytes.length % 2);
    return offset;
  }

  function put(target: Buffer, at: number, width: number, value: number): void {
    if (littleEndian) target.writeUIntLE(value, at, width);
    else target.writeUIntBE(value, at, width);
  }

  function appendDirectory(members: Field[]): number {
    const directory = Buffer.alloc(2 + members.length * ENTRY_BYTES + 4);
    const offset = append(directory);
    put(directory, 0, 2, members.length);
    for (const [index, field] of members.toSorted((a, b) => a.tag - b.tag).entries()) {
      const at = 2 + index * ENTRY_BYTES;
      put(directory, at, 2, field.tag);
      if ('fields' in field) {
        put(directory, at + 2, 2, TYPE.long);
        put(directory, at + 4, 4, 1);
        put(directory, at + 8, 4, appendDirectory(field.fields));
      } else {
        put(directory, at + 2, 2, field.type);
        put(directory, at + 4, 4, Math.floor(field.value.length / bytesPerValue(field.type)));
        if (field.value.length <= 4) field.value.copy(directory, at + 8);
        else put(directory, at + 8, 4, append(field.value));
      }
    }
    return offset;
  }

  header.write(littleEndian ? 'II*\0' : 'MM\0*');
  append(header);
  append(data);
  put(header, 4, 4, appendDirectory(fields));
  return Buffer.concat(parts);
}

export interface RawPixels {
  data: Buffer;
  width: number;
  height: number;
}

/** An uncompressed TIFF of 8-bit RGB pixels, with any further fields. */
export function writeRgbTiff({ data, width, height }: RawPixels, further: Field[]): Buffer {
  const UNCOMPRESSED = 1;
  const RGB = 2;
  const fields = [
    numberField(TAG.width, width),
    numberField(TAG.height, height),
    numberField(TAG.bitsPerSample, 8),
    numberField(TAG.compression, UNCOMPRESSED),
    numberField(TAG.photometric, RGB),
    numberField(TAG.stripOffsets, HEADER_BYTES),
    numberField(TAG.samplesPerPixel, 3),
    numberField(TAG.stripByteCounts, data.length),
  ];
  return writeTiff([...fields, ...further], { data });
}

/** Little-endian. */
export function numberField(tag: number, value: number): Field {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return value < 0x10000
    ? { tag, type: TYPE.short, value: bytes.subarray(0, 2) }
    : { tag, type: TYPE.long, value: bytes };
}

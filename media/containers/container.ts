/** What a walk through a file's structure finds, without decoding any pixels. */
export interface Container {
  /** Where the picture ends, if that is known. */
  pictureBytes?: number;
  /** A JPEG without its end marker, which only decoding can tell from a truncated one. */
  lacksEndMarker?: boolean;
  hasMasks?: boolean;
}

export function startsWith(bytes: Buffer, text: string, at = 0): boolean {
  return bytes.toString('latin1', at, at + text.length) === text;
}

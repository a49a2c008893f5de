// Version 1.0.0 of tus.io, with creation, creation-with-upload and termination.

export const TUS_PATH = '/v1/tus';
export const TUS_VERSION = '1.0.0';
export const TUS_BYTES = 'application/offset+octet-stream';

/** A smaller file is sent at once, without asking whether an earlier run left a part of it. */
export const WORTH_ASKING_BYTES = 256 * 1024;

/** `Upload-Metadata`. It uses only what browsers have too. */
export function tusMetadata(fields: Record<string, string | null | undefined>): string {
  const base64 = (text: string): string =>
    btoa(String.fromCharCode(...new TextEncoder().encode(text)));
  return Object.entries(fields)
    .flatMap(([name, value]) => (value ? `${name} ${base64(value)}` : []))
    .join(',');
}

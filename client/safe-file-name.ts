import { extname } from 'node:path';

const MAX_NAME_BYTES = 255;
const MAX_EXTENSION_LENGTH = 16;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** A stranger chose this name. It must not leave the folder, hide, or pass for an option. */
export function safeFileName(given: string, fallback: string, spareBytes = 0): string {
  const cleaned = given
    .replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}/\\:*?"<>|]/gu, '_')
    .replace(/^[.\s~-]+/, '_')
    .replace(/[.\s]+$/, '');
  if (/^_*$/.test(cleaned)) return fallback;
  const name = WINDOWS_DEVICE.test(cleaned) ? `_${cleaned}` : cleaned;
  const extension = extname(name).length <= MAX_EXTENSION_LENGTH ? extname(name) : '';
  const stem = Array.from(name.slice(0, name.length - extension.length));
  while (Buffer.byteLength(stem.join('') + extension) > MAX_NAME_BYTES - spareBytes) stem.pop();
  return stem.join('') + extension;
}

import { isUtf8 } from 'node:buffer';

/** What Windows-1252 has at 0x80 to 0x9f. Its five gaps stay control characters. */
const WINDOWS_CHARACTERS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Text that is said to be Latin-1 mostly comes from Windows, with its curly quotes and dashes. */
export function restoreWindowsCharacters(text: string): string {
  return text.replace(/[\x80-\x9f]/g, (code) =>
    WINDOWS_CHARACTERS.charAt(code.charCodeAt(0) - 0x80),
  );
}

export function decodeUtf8OrLatin1(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : restoreWindowsCharacters(bytes.toString('latin1'));
}

/** Removes control characters but tab and line breaks, half characters, and what XML forbids. */
export function printable(text: string): string {
  return text.replace(/(?![\t\r\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '');
}

/** At most `maxLength` UTF-16 code units, and never half a character. */
export function cut(text: string, maxLength: number): string {
  return text
    .slice(0, maxLength)
    .replace(/\p{Cs}$/u, '')
    .trimEnd();
}

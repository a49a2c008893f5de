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

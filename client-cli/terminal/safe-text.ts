/** Whatever can move the cursor, start an escape sequence or reorder the text around it. */
const UNSAFE = /(?!\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

export function safeText(text: string): string {
  return text
    .replace(/\r\n?|[\p{Zl}\p{Zp}]/gu, '\n')
    .replaceAll('\t', ' ')
    .replace(/\p{Bidi_Control}/gu, '')
    .replace(UNSAFE, '\ufffd');
}

/** The same characters as escapes, so that a program still reads the exact text. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value).replace(
    UNSAFE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Keeps someone's text from passing for further lines of output, and cuts it to fit. */
export function oneLine(text: string, maxLength = Infinity): string {
  const characters = Array.from(safeText(text).replace(/\s+/g, ' ').trim());
  if (characters.length <= maxLength) return characters.join('');
  return `${characters.slice(0, maxLength - 1).join('')}…`;
}

/** One word for a POSIX shell, for commands that are printed to be pasted. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** For an error that repeats what was typed, which may be a URL with a secret, however malformed. */
export function withoutCredentials(text: string): string {
  return text.replace(/:\/\/.*@/g, '://…@').replace(/(\w:)(?!\/\/…@)\S+@/g, '$1…@');
}

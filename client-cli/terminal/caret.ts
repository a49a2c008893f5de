import { safeText } from './safe-text';

/** Characters shown on either side, so that the line seldom wraps away from its caret. */
const CONTEXT = 36;
const INDENT = '  ';

const NO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/gu;
const DOUBLE_WIDTH =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60\u{20000}-\u{3fffd}]/gu;

/** The text on one line, and below it a caret at `position`, which counts characters from 1. */
export function pointAt(text: string, position: number): [string, string] {
  const characters = Array.from(text, (character) => safeText(character).replace('\n', ' '));
  const at = position - 1;
  const before =
    (at > CONTEXT ? '…' : '') + characters.slice(Math.max(0, at - CONTEXT), at).join('');
  const rest = characters.slice(at, at + CONTEXT).join('');
  const cut = characters.length > at + CONTEXT ? '…' : '';
  return [INDENT + before + rest + cut, `${INDENT}${' '.repeat(columnsOf(before))}^`];
}

function columnsOf(text: string): number {
  return Array.from(text.replace(NO_WIDTH, '').replace(DOUBLE_WIDTH, '  ')).length;
}

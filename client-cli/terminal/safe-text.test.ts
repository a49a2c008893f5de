import { execFileSync } from 'node:child_process';
import { fields } from './layout';
import { oneLine, safeJson, safeText, shellWord } from './safe-text';

const HOSTILE = 'a\x1b[2Jb\x9b1mc\u202ed\re\x7f';

test('escape sequences, bidi controls and carriage returns lose their effect', () => {
  expect(safeText(HOSTILE)).toBe('a\ufffd[2Jb\ufffd1mcd\ne\ufffd');
});

test('ordinary text in any script is untouched', () => {
  const text = 'Zoë · 東京 · مرحبا · 👩‍👩‍👧';
  expect(safeText(text)).toBe(text);
});

test('JSON holds no such character, and still gives the exact text', () => {
  expect(safeJson(HOSTILE)).toMatch(/^[ -~]+$/);
  expect(JSON.parse(safeJson(HOSTILE))).toBe(HOSTILE);
});

test('a summary is one line, cut between characters', () => {
  expect(oneLine('a\n\n😀😀😀😀', 5)).toBe('a 😀😀…');
});

test('a caption cannot pass for another field', () => {
  expect(fields([['Caption', 'Goal\rPrice         1 coin']], Infinity)).toEqual([
    'Caption       Goal\n              Price 1 coin',
  ]);
});

test('a shell reads a quoted word back as it was', () => {
  const word = `it's my $HOME "folder"`;
  expect(execFileSync('sh', ['-c', `printf %s ${shellWord(word)}`]).toString()).toBe(word);
});

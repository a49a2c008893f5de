import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { sharp } from './sharp';

// Both are shipped with the package, since servers often have no fonts.
export const FONT_FILE = require.resolve('dejavu-fonts-ttf/ttf/DejaVuSans-Bold.ttf');
const CHINESE_AND_JAPANESE = join(
  require.resolve('@embedpdf/fonts-sc'),
  '../../fonts/NotoSansHans-Bold.otf',
);

/** Unicode has no characters here, so Pango draws them as boxes: one of four digits, one of six. */
const UNASSIGNED = ['\u0378', '\u{2fffd}'];
const BEYOND_LATIN = /(?![\p{DI}\p{M}\p{Z}])[^\0-\u024f]/gu;

/** A font file that has been named once stays among those that Pango falls back on. */
const sizes = new LRUCache<string, string>({
  max: 10_000,
  async fetchMethod(character) {
    const text = { text: character, font: 'DejaVu Sans Bold 200', fontfile: CHINESE_AND_JAPANESE };
    const drawing = sharp({ text }).metadata();
    return drawing.then(({ width, height }) => `${width} × ${height}`, String);
  },
});

/** The characters that no font here has. Pango does not tell, but each box has the same size. */
export async function undrawable(text: string): Promise<string[]> {
  const characters = [...new Set(text.match(BEYOND_LATIN))];
  if (characters.length === 0) return [];
  await sharp({ text: { text: '.', fontfile: FONT_FILE } }).metadata();
  const boxes = await Promise.all(UNASSIGNED.map((character) => sizes.fetch(character)));
  const drawn = await Promise.all(characters.map((character) => sizes.fetch(character)));
  return characters.filter((_, index) => boxes.includes(drawn[index]));
}

import type { VNode } from 'preact';

/** Comparing takes a cell for each pair of words. Beyond this, every word is marked. */
const MOST_PAIRS = 250_000;

/** The places in `words` that are outside its longest common subsequence with `others`. */
function differing(words: string[], others: string[]): Set<number> {
  const places = new Set(words.keys());
  if (words.length * others.length > MOST_PAIRS) return places;
  const width = others.length + 1;
  const lengths = new Uint16Array((words.length + 1) * width);
  const common = (i: number, j: number): number => lengths[i * width + j] ?? 0;
  for (let i = words.length - 1; i >= 0; i--) {
    for (let j = others.length - 1; j >= 0; j--) {
      lengths[i * width + j] =
        words[i] === others[j]
          ? common(i + 1, j + 1) + 1
          : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  for (let i = 0, j = 0; i < words.length && j < others.length;) {
    if (words[i] === others[j]) {
      places.delete(i++);
      j++;
    } else if (common(i + 1, j) >= common(i, j + 1)) i++;
    else j++;
  }
  return places;
}

/** A text, with the words marked that another lacks. One changed letter is easily missed. */
export function MarkedWords({ text, against }: { text: string; against: string }): VNode {
  // Words are at the even places, and the space between them at the odd ones.
  const parts = text.split(/(\s+)/);
  const marked = differing(text.split(/\s+/), against.split(/\s+/));
  return <>{parts.map((part, n) => (marked.has(n / 2) ? <mark key={n}>{part}</mark> : part))}</>;
}

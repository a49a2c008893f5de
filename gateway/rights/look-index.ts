import { bitCount, LOOK_WORDS, orientationsOf, wordsOf } from '../../protocol/look';

export interface Match {
  /** The look's number on the ledger. */
  number: number;
  photographer: string;
}

/** Every look, at 32 bytes each. Comparing with all of them is quick enough to need no tree. */
export class LookIndex {
  private words = new Int32Array(1024 * LOOK_WORDS);
  private readonly photographers: string[] = [];
  /** So that each name is in memory once. */
  private readonly names = new Map<string, string>();

  get size(): number {
    return this.photographers.length;
  }

  add(look: string, photographer: string): void {
    const at = this.size * LOOK_WORDS;
    if (at === this.words.length) {
      const larger = new Int32Array(2 * at);
      larger.set(this.words);
      this.words = larger;
    }
    this.words.set(wordsOf(look), at);
    if (!this.names.has(photographer)) this.names.set(photographer, photographer);
    this.photographers.push(this.names.get(photographer) ?? photographer);
  }

  /** The looks within `bits` in any orientation, nearest first. With `only`, that photographer's. */
  near(look: string, bits: number, only?: string): Match[] {
    const { words, photographers } = this;
    const wanted = Int32Array.from(orientationsOf(look).flatMap((turned) => [...turned]));
    const name = only === undefined ? undefined : (this.names.get(only) ?? only);
    const apart = (at: number, from: number): number =>
      bitCount((words[at] ?? 0) ^ (wanted[from] ?? 0));
    const found: (Match & { distance: number })[] = [];
    for (let index = 0; index < photographers.length; index++) {
      if (name !== undefined && photographers[index] !== name) continue;
      const at = index * LOOK_WORDS;
      let least = Infinity;
      for (let from = 0; from < wanted.length; from += LOOK_WORDS) {
        // Three words rule out nearly every look, and a test after each would cost more.
        let distance = apart(at, from) + apart(at + 1, from + 1) + apart(at + 2, from + 2);
        if (distance > bits) continue;
        for (let word = 3; word < LOOK_WORDS; word++) distance += apart(at + word, from + word);
        least = Math.min(least, distance);
      }
      if (least > bits) continue;
      found.push({ number: index + 1, photographer: photographers[index] ?? '', distance: least });
    }
    return found.sort((a, b) => a.distance - b.distance);
  }
}

import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { Marks, newNonce } from '../marks';
import { Router } from './router';
import { newStretchKeys, selectorOf, wrapFor } from './wraps';

const stretches = Array.from({ length: 12 }, () => ({ ...newStretchKeys(), count: 1 }));
const stretch = fc.constantFrom(...stretches);

test.each(['rv', 'srv'] as const)(
  '%s finds exactly the readers of the labelled stretches',
  (mode) => {
    const change = fc.tuple(fc.boolean(), stretch, fc.nat(1));
    const routes = fc.property(
      fc.array(change, { maxLength: 60, size: 'max' }),
      fc.subarray(stretches),
      (changes, labelled) => {
        const router = new Router<string>(mode);
        const present = new Set<string>();
        for (const [isAdded, keys, reader] of changes) {
          const name = `${keys.id} ${reader}`;
          router[isAdded ? 'add' : 'remove'](Buffer.from(selectorOf(mode, keys), 'hex'), name);
          present[isAdded ? 'add' : 'delete'](name);
        }
        const nonce = newNonce();
        const labels = new Marks(wrapFor(mode, labelled, nonce, randomBytes(32)).labels);
        const due = [...present].filter((name) => labelled.some(({ id }) => name.startsWith(id)));
        expect(router.route({ nonce, labels }).sort()).toEqual(due.sort());
      },
    );
    fc.assert(routes, { seed: 20261226, numRuns: 200 });
  },
);

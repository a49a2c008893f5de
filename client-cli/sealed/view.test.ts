import type { ConfidentialAsset } from '../../confidential/asset';
import { assetOf } from '../../test/support/mock-gateway';
import { eventLines } from './view';

const ID = 'a'.repeat(20);

function shown(changes: Partial<ConfidentialAsset>) {
  const asset = { ...assetOf(Buffer.from('x')), ...changes };
  const saved = { asset, abstract: null, path: 'goal.jpg', sha256: asset.sha256 };
  return eventLines('pia/scoops', { type: 'publication', sequence: 2, ...saved }).map((line) =>
    typeof line === 'string' ? line : line.text,
  );
}

test('a picture with a title shows its corrected caption too', () => {
  expect(shown({ title: 'Final', caption: 'Borg scores', version: 2 })).toEqual([
    `#2 ${ID}  Final`,
    '    CORRECTED, version 2',
    '    Borg scores',
    '    pia · sport',
    '    Saved as goal.jpg',
  ]);
});

test('a caption that is the headline is shown once', () => {
  expect(shown({ caption: 'Borg scores' }).filter((line) => line.includes('Borg'))).toEqual([
    `#2 ${ID}  Borg scores`,
  ]);
});

test('the command that buys a scoop names its feed', () => {
  expect(shown({ original: { fileName: 'goal.jpg', bytes: 1 } }).at(-1)).toBe(
    `    Buy it with: hyperpubsub sealed buy pia/scoops ${ID} --licence LICENCE`,
  );
});

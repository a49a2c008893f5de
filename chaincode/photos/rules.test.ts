import { type Asset, type FileFacts, NO_TEXT } from '../../protocol/asset';
import type { AssetChanges } from '../../protocol/change';
import { LIMITS } from '../../protocol/limits';
import { revise } from './rules';

const FILE: FileFacts = {
  kind: 'photo',
  sha256: 'a',
  bytes: 1,
  format: 'jpeg',
  width: 1,
  height: 1,
};
const ASSET = {
  ...FILE,
  ...NO_TEXT,
  version: 1,
  status: 'available',
  topics: ['nature'],
  prices: { editorial: 10, commercial: null, exclusive: null },
} as Asset;
const LAST = { version: LIMITS.versionsPerAsset };

function revised(
  latest: Partial<Asset>,
  changes: AssetChanges,
  file: FileFacts | null,
  topics = ['nature'],
) {
  const outcome = revise({ ...ASSET, ...latest }, { topics, files: [] }, changes, file);
  return outcome.ok ? outcome.value.type : outcome.refusal.code;
}

test.each<[Partial<Asset>, AssetChanges, FileFacts | null, string | null]>([
  [{}, {}, null, null],
  [{}, { prices: { editorial: 10 } }, FILE, null],
  [{}, { prices: { exclusive: 90 } }, null, 'repriced'],
  [{}, { prices: { exclusive: 90 }, title: 'Heron' }, null, 'corrected'],
  [{ title: 'Heron' }, { title: null }, null, 'corrected'],
  [{}, {}, { ...FILE, sha256: 'b' }, 'corrected'],
  [{}, {}, { ...FILE, kind: 'file' }, 'invalid_input'],
  [{}, { prices: { editorial: null } }, null, 'invalid_input'],
  [{ status: 'withdrawn' }, { title: 'Heron' }, null, 'corrected'],
  [{ status: 'killed' }, {}, null, 'asset_killed'],
  [LAST, { title: 'Heron' }, null, 'limit_reached'],
  [LAST, {}, null, null],
])('%j revised by %j and the file %j: %s', (latest, changes, file, expected) => {
  expect(revised(latest, changes, file)).toBe(expected);
});

test('topics count towards their limit for ever', () => {
  const full = Array.from({ length: LIMITS.topicsEverPerAsset }, (_, index) => `topic-${index}`);
  expect(revised({}, { topics: ['topic-3'] }, null, full)).toBe('corrected');
  expect(revised({}, { topics: ['animal'] }, null, full)).toBe('limit_reached');
});

test.each<[number, number, AssetChanges, string]>([
  // corrections so far, repricings so far, the change, expected
  [0, 200, { title: 'Heron' }, 'corrected'],
  [LIMITS.versionsPerAsset - 2, LIMITS.repricingsPerAsset, { title: 'Heron' }, 'corrected'],
  [LIMITS.versionsPerAsset - 1, 200, { title: 'Heron' }, 'limit_reached'],
  [LIMITS.versionsPerAsset - 1, 200, { prices: { editorial: 9 } }, 'repriced'],
  [0, LIMITS.repricingsPerAsset, { prices: { editorial: 9 } }, 'limit_reached'],
])('after %i corrections and %i repricings, %j: %s', (corrections, count, changes, expected) => {
  const lineage = { topics: ['nature'], files: [], repricings: Array(count).fill(2) };
  const outcome = revise({ ...ASSET, version: 1 + corrections + count }, lineage, changes, null);
  expect(outcome.ok ? outcome.value.type : outcome.refusal.code).toBe(expected);
});

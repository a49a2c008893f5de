import type { Asset } from '../../protocol/asset';
import { assetOf } from '../../test/support/mock-gateway';
import type { Line } from '../terminal/output';
import { assetDetails, assetSummary, entrySummary, versionSummary } from './view';

const asset = (changes: Partial<Asset> = {}) => assetOf(Buffer.from('x'), changes);
const text = (lines: Line[]) =>
  lines.map((line) => (typeof line === 'string' ? line : line.text)).join('\n');

test('every view gives an embargo', () => {
  const held = asset({ embargo: '2999-01-31T17:00:30.000Z' });
  const views = [
    assetSummary(held),
    assetDetails(held),
    entrySummary({ cursor: 1, type: 'published', asset: held }),
    versionSummary(held, undefined),
  ];
  for (const view of views) expect(text(view)).toContain('before 2999-01-31 17:00:30 UTC');
});

test('a kill is shown with its reason and its admin', () => {
  const killed = asset({ status: 'killed', reason: 'Staged', editedBy: 'admin' });
  expect(text(assetDetails(killed))).toMatch(/KILLED.*\nReason +Staged\nKilled by +admin/);
  expect(text(entrySummary({ cursor: 7, type: 'killed', asset: killed }))).toMatch(
    /^#7 KILLED [^]*Reason: Staged · Killed by admin/,
  );
});

test('a later version lists what it changed, and both of its makers', () => {
  const first = asset({ title: 'Goal', caption: 'Smith', credit: 'Agency' });
  const second = { ...first, version: 2, caption: 'Smyth', credit: null, editedBy: 'daily' };
  const shown = text(versionSummary(second, first));
  expect(shown).toMatch(/ and daily\nCaption +Smyth\nCredit +\(removed\)/);
  expect(shown).not.toContain('Goal');
});

import { assetWith } from '../../test/support/confidential-asset';
import { Identity } from '../identity';
import { signCharter } from './charter';
import { editRights, letterId, stillWaiting } from './requests';
import { Roster } from './roster';

const [pia, cal] = [new Identity(), new Identity()];
const END = '2027-02-01T00:00:00.000Z';
const credential = { filter: '', from: null, to: END };
const asset = assetWith();

async function rosterWithCal() {
  const terms = { network: 'n'.repeat(20), publisher: 'pia', name: 'a', mode: 'srv', about: null };
  const roster = new Roster(pia, signCharter(pia, terms));
  const standing = {
    type: 'standing',
    member: 'cal',
    keys: cal.keys,
    status: 'granted',
    credential,
  };
  const published = { type: 'published', asset, sha256: 'a', fileKey: 'b' };
  await roster.compose({ changes: [standing, published], letters: [] }, END);
  return roster;
}

const from = (name: string, letter, at = '2027-01-01T00:00:00.000Z') => ({
  ...{ from: name, keys: cal.keys, at },
  letter: { note: null, ...letter },
});

test('only the latest request of an account waits, and none once that is answered', async () => {
  const roster = await rosterWithCal();
  const inbox = ['1', '2'].map((id) => from('dan', { type: 'join', id, credential }));
  expect(stillWaiting(roster, inbox)).toEqual([inbox[1]]);
  roster.heard.add(letterId(inbox[1]));
  expect(stillWaiting(roster, inbox)).toEqual([]);
});

test('letters about edits count only from a member, before its membership ends', async () => {
  const roster = await rosterWithCal();
  const ask = { type: 'edit.ask', id: '1', asset: asset.id };
  const [inTime, late, strangers] = [from('cal', ask), from('cal', ask, END), from('dan', ask)];
  expect(stillWaiting(roster, [inTime])).toEqual([inTime]);
  expect(editRights(roster, [inTime]).size).toBe(1);
  expect(stillWaiting(roster, [late, strangers])).toEqual([]);
  expect(editRights(roster, [late, strangers]).size).toBe(0);
});

import { existsSync, readFileSync, statSync } from 'node:fs';
import { useGateway } from '../http/fixture';
import {
  all,
  hashesIn,
  captionsIn,
  type Device,
  failure,
  useSealedPeople,
} from '../support/sealed-people';

const PASSPHRASE = 'a long enough passphrase';

const market = useGateway();
const people = useSealedPeople(() => market);
const { publish } = people;

async function scene() {
  const pia = await people.photographer();
  const feed = await pia.sealed.open('scoops');
  const [ann] = await people.members(feed, '');
  return { pia, feed, ann };
}

async function exported({ sealed }: Device): Promise<string> {
  const path = people.freshPath();
  await sealed.keys.export(path, PASSPHRASE);
  return path;
}

test("a member's keys and place move to another device, under the right passphrase", async () => {
  const { feed, ann } = await scene();
  const { asset } = await publish(feed, 'Read at the desk');
  await ann.read(feed);
  const path = await exported(ann);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const { seed } = JSON.parse(readFileSync(`${ann.folder}/identity.json`, 'utf8'));
  expect(readFileSync(path).includes(seed)).toBe(false);

  const laptop = await people.device(ann.user);
  await expect(laptop.sealed.join(feed.title)).rejects.toMatchObject(
    failure('keys_elsewhere', /are on another device/),
  );
  await expect(laptop.sealed.keys.import(path, `${PASSPHRASE}!`)).rejects.toMatchObject({
    code: 'wrong_passphrase',
  });
  const stranger = await people.customer();
  await expect(stranger.sealed.keys.import(path, PASSPHRASE)).rejects.toMatchObject(
    failure('invalid_input', new RegExp(`These are the keys of ${ann.name}`)),
  );
  expect(existsSync(stranger.folder)).toBe(false);

  expect(await laptop.sealed.keys.import(path, PASSPHRASE)).toEqual({
    fingerprint: await ann.sealed.keys.fingerprint(),
    setAside: undefined,
  });
  const membership = await laptop.sealed.membership(feed.title);
  expect(await membership.askToEdit(asset.id)).toMatchObject({ status: 'asked' });
  const { sha256 } = await publish(feed, 'Read on the road');
  expect(hashesIn(await laptop.read(feed))).toEqual([sha256]);
});

test("a publisher's new keys stop her members until they trust them", async () => {
  const { pia, feed, ann } = await scene();
  const old = await pia.sealed.keys.fingerprint();
  const laptop = await people.device(pia.user);
  const { fingerprint } = await laptop.sealed.keys.replace();
  const reopened = await laptop.sealed.open('scoops');

  const changed = failure('key_changed', new RegExp(`THE KEYS OF ${pia.name} HAVE CHANGED`));
  await expect(ann.read(feed)).rejects.toMatchObject(changed);
  await expect(ann.sealed.join(feed.title)).rejects.toMatchObject(changed);
  await expect(publish(feed, 'Under old keys')).rejects.toMatchObject(
    failure('key_changed', /YOUR OWN KEYS HAVE BEEN REPLACED/),
  );
  await expect(ann.sealed.keys.trust(pia.name, old)).rejects.toMatchObject(
    failure('key_changed', /the market lists other keys/),
  );

  await ann.sealed.keys.trust(pia.name, fingerprint.toUpperCase());
  await ann.sealed.join(feed.title);
  await reopened.members.grant(ann.name);
  await publish(reopened, 'Under new keys');
  expect(captionsIn(await ann.read(reopened))).toEqual(['Under new keys']);
});

test("a member's new keys shut out the old ones, and get nothing until they are trusted", async () => {
  const { pia, feed, ann } = await scene();
  await publish(feed, 'Before');
  const laptop = await people.device(ann.user);
  const { fingerprint } = await laptop.sealed.keys.replace();
  expect(await publish(feed, 'After the theft')).toMatchObject({ filters: 0 });
  expect(pia.warnings).toEqual([expect.stringContaining(`THE KEYS OF ${ann.name} HAVE CHANGED`)]);

  await laptop.sealed.join(feed.title);
  expect(await feed.members.list()).toMatchObject([
    { status: 'key_changed', hasChangedKeys: true, fingerprint },
  ]);
  await expect(feed.members.grant(ann.name)).rejects.toMatchObject({ code: 'key_changed' });
  await pia.sealed.keys.trust(ann.name, fingerprint);
  await feed.members.grant(ann.name);
  await publish(feed, 'Trusted');
  expect(captionsIn(await laptop.read(feed))).toEqual(['Trusted']);

  const source = people.freshPath();
  await pia.sealed.pack('scoops', source);
  expect(captionsIn(await ann.read(feed, { source }))).toEqual(['Before']);
});

test('a feed under replaced keys is no longer listed, and its members still read it', async () => {
  const { pia, feed, ann } = await scene();
  await publish(feed, 'Unread');
  const old = `${feed.title}@${(await pia.sealed.keys.fingerprint()).slice(0, 4)}`;
  await ann.sealed.keys.trust(pia.name, (await pia.sealed.keys.replace()).fingerprint);

  expect(await all(ann.sealed.feeds({ publisher: pia.name }))).toEqual([]);
  await expect(ann.read(feed)).rejects.toMatchObject(failure('not_found', new RegExp(old)));
  const events = await all((await ann.sealed.membership(old)).read(ann.output));
  expect(captionsIn(events)).toEqual(['Unread']);
});

test('keys stay in use if their replacement does not reach the market', async () => {
  const { pia, feed } = await scene();
  const before = await pia.sealed.keys.fingerprint();
  const write = jest.spyOn(pia.client['connection'], 'write');
  write.mockRejectedValueOnce(new Error('The line went dead'));
  await expect(pia.sealed.keys.replace()).rejects.toThrow('went dead');

  expect(await publish(feed, 'As before')).toMatchObject({ filters: 1 });
  const { fingerprint } = await pia.sealed.keys.replace();
  expect(fingerprint).not.toBe(before);
  expect(await pia.sealed.keys.fingerprint()).toBe(fingerprint);
});

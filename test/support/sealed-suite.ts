import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { OwnFeed, RoutingMode, SealedEvent } from '../../client';
import { inMinutes, type Market, success } from './http';
import { contentsOf, markersIn, newMarker } from './markers';
import { IIM, iimSegment, withSegments } from './photo-files';
import { drawPhoto } from './photos';
import { scoopSuite } from './scoop-suite';
import {
  all,
  hashesIn,
  captionsIn,
  type Device,
  type People,
  publicationsIn,
  useSealedPeople,
} from './sealed-people';
import { until } from './wait';

/** All that the operator has. The store has no key, so its files are just what a gateway can read. */
export interface OperatorsView {
  ledger: string[];
  store: string[];
  /** Each gateway's own folder, with its indexes. */
  gateways: string[];
  logs: string;
}

/** Sealed feeds through the library, whichever ledger is behind the gateways. */
export function sealedSuite(at: (index: number) => Market, view: () => OperatorsView): void {
  const people = useSealedPeople(at);
  describe.each(['rv', 'srv'] as const)('in mode %s', (mode) => story(people, mode));
  describe('a scoop', () => scoopSuite(people, at));
  describe('the operator', () => plantedMarkers(people, at, view));
}

/** Sets only the date, and only in this process, so `job` must not go on line. */
async function atTime<T>(time: string, job: () => Promise<T>): Promise<T> {
  const clock = jest.spyOn(Date.prototype, 'toISOString').mockReturnValue(time);
  try {
    return await job();
  } finally {
    clock.mockRestore();
  }
}

/** Each test goes on from the one before. */
function story(people: People, mode: RoutingMode): void {
  const { publish } = people;
  let pia: Device, ann: Device, bob: Device, cal: Device, dee: Device, eve: Device;
  let feed: OwnFeed;
  let goal: Awaited<ReturnType<typeof publish>>;
  const captions = (...readers: Device[]) =>
    Promise.all(readers.map(async (reader) => captionsIn(await reader.read(feed))));
  const statusOf = async ({ sealed }: Device) => (await sealed.membership(feed.title)).status();

  beforeAll(async () => {
    const { customer, photographer } = people;
    [pia, ann, bob, cal, dee, eve] = await Promise.all([
      photographer(),
      customer(),
      customer(),
      customer(),
      customer(),
      customer(),
    ]);
    feed = await pia.sealed.open('scoops', { mode, about: 'First pictures' });
  });

  test('requests wait for the publisher, who grants, narrows or declines them', async () => {
    expect(await all(ann.sealed.feeds({ publisher: pia.name }))).toMatchObject([
      { id: feed.id, name: 'scoops', mode, about: 'First pictures', sequence: 0 },
    ]);
    await Promise.all([
      ann.sealed.join(feed.title, { filter: 'topic = sport', note: 'Night desk' }),
      bob.sealed.join(feed.title, { filter: 'topic = sport' }),
      cal.sealed.join(feed.title),
      dee.sealed.join(feed.title),
    ]);
    expect(await statusOf(ann)).toMatchObject({
      status: 'asked',
      credential: null,
      request: { filter: 'topic = sport' },
    });
    expect(await ann.read(feed)).toEqual([]);

    feed = await pia.sealed.own('scoops');
    expect((await feed.members.list()).map(({ account }) => account)).toEqual(
      [ann, bob, cal, dee].map(({ name }) => name).sort(),
    );
    expect(await feed.members.get(ann.name)).toMatchObject({
      status: 'asked',
      fingerprint: await ann.sealed.keys.fingerprint(),
      request: { credential: { filter: 'topic = sport' }, note: 'Night desk' },
    });
    const narrowed = 'storm OR (editorial > 100 AND NOT topic = sport)';
    await feed.members.grant(ann.name);
    await feed.members.grant(bob.name);
    await feed.members.grant(cal.name, { filter: narrowed });
    await feed.members.decline(dee.name);

    expect(await Promise.all([ann, cal, dee].map(statusOf))).toMatchObject([
      { status: 'granted', credential: { filter: 'topic = sport' }, request: null },
      { status: 'granted', credential: { filter: narrowed }, request: null },
      { status: 'declined', credential: null, request: null },
    ]);
  });

  test('each member reads just what its filter matches, once, byte for byte', async () => {
    const photo = { kind: 'photo', fileName: 'goal.jpg', bytes: await drawPhoto(mode) } as const;
    goal = await publish(feed, 'A goal', photo, { abstract: 'Football' });
    const both = await publish(feed, 'A storm stops play', { bytes: randomBytes(150_000) });
    const dear = await publish(feed, 'Dear fog', { topics: ['weather'], editorial: 101 });
    const cheap = await publish(feed, 'Cheap fog', { topics: ['weather'], editorial: 100 });
    expect([goal, both, dear, cheap].map(({ filters }) => filters)).toEqual([1, 2, 1, 0]);

    const anns = await ann.read(feed);
    expect(anns).toMatchObject([
      { type: 'answer', outcome: 'granted' },
      { sequence: goal.sequence, abstract: 'Football', asset: { ...goal.asset, width: 640 } },
      { sequence: both.sequence, abstract: null, asset: both.asset },
    ]);
    expect(hashesIn(anns)).toEqual([goal.sha256, both.sha256]);
    const sidecar = readFileSync(`${publicationsIn(anns)[0]!.path}.json`, 'utf8');
    expect(JSON.parse(sidecar)).toMatchObject(goal.asset);
    expect(hashesIn(await bob.read(feed))).toEqual([goal.sha256, both.sha256]);
    expect(hashesIn(await cal.read(feed))).toEqual([
      both.sha256,
      expect.not.stringContaining(dear.sha256),
    ]);
    expect(await dee.read(feed)).toMatchObject([{ type: 'answer', outcome: 'declined' }]);
    expect(await ann.read(feed)).toEqual([]);
  });

  test('the revoked read nothing new and the late nothing old, even with every ciphertext', async () => {
    await feed.members.revoke(bob.name);
    await publish(feed, 'Between');
    await eve.sealed.join(feed.title, { filter: 'topic = sport' });
    await feed.members.grant(eve.name);
    await publish(feed, 'After');
    expect(await bob.read(feed)).toMatchObject([{ type: 'answer', outcome: 'revoked' }]);
    expect(await captions(ann, eve)).toEqual([['Between', 'After'], ['After']]);

    const source = people.freshPath();
    await pia.sealed.pack('scoops', source);
    const everything = async (reader: Device) =>
      captionsIn(await reader.read(feed, { source, restart: true }));
    expect(await Promise.all([bob, eve, dee].map(everything))).toEqual([
      ['A goal', 'A storm stops play'],
      ['After'],
      [],
    ]);
  });

  test('a follower gets each publication as it comes, across a change of keys', async () => {
    const stop = new AbortController();
    const seen: SealedEvent[] = [];
    const membership = await ann.sealed.membership(feed.title);
    const following = (async () => {
      const options = { follow: true, signal: stop.signal };
      for await (const event of membership.read(ann.output, options)) seen.push(event);
    })();
    const sees = (count: number) => Promise.race([following, until(() => seen.length >= count)]);
    try {
      const first = await publish(feed, 'Live');
      await sees(1);
      await feed.members.revoke(eve.name);
      await publish(feed, 'Not for her', { topics: ['weather'] });
      const second = await publish(feed, 'Still live');
      await sees(2);
      expect(hashesIn(seen)).toEqual([first.sha256, second.sha256]);
    } finally {
      stop.abort();
      await following;
    }
    expect(await captions(ann, eve)).toEqual([[], ['Live']]);
  });

  test('an edit needs leave and approval, and reaches filters that match either version', async () => {
    const { id } = goal.asset;
    const membership = await ann.sealed.membership(feed.title);
    const unentitled = { code: 'edit_right_required' };
    await expect(membership.propose(id, 'Too soon')).rejects.toMatchObject(unentitled);
    await membership.askToEdit(id, { note: 'A name is wrong' });
    expect(await feed.edits.list()).toEqual([
      { asset: id, member: ann.name, status: 'asked', note: 'A name is wrong', proposal: null },
    ]);
    await feed.edits.decline(id, ann.name);
    await expect(membership.propose(id, 'Anyway')).rejects.toMatchObject(unentitled);

    await membership.askToEdit(id);
    await feed.edits.grant(id, ann.name);
    await membership.propose(id, 'An own goal');
    await feed.edits.reject(id, ann.name, 1);
    await membership.propose(id, 'A goal in a storm');
    await expect(feed.edits.approve(id, ann.name, 1)).rejects.toMatchObject({
      code: 'version_changed',
    });
    await feed.edits.approve(id, ann.name, 2);

    const anns = await ann.read(feed);
    expect(anns).toMatchObject([
      { edit: { status: 'declined' } },
      { edit: { status: 'granted' } },
      { edit: { proposal: { number: 1, status: 'rejected' } } },
      { edit: { proposal: { number: 2, status: 'approved' } } },
      { asset: { id, version: 2, caption: 'A goal in a storm', editedBy: ann.name } },
    ]);
    expect(hashesIn(anns)).toEqual([goal.sha256]);
    // Only the new version matches Cal's filter, and then only the old one.
    expect(await captions(cal, bob)).toEqual([['A goal in a storm'], []]);
    await feed.correct(id, { caption: 'A goal in the sun' });
    expect(await captions(cal, bob)).toEqual([['A goal in the sun'], []]);
  });

  test('a member reads only what is published between its dates', async () => {
    const [from, to] = [inMinutes(60), inMinutes(120)];
    const times = { Early: inMinutes(59), 'In time': from, Late: to };
    await dee.sealed.join(feed.title, { filter: 'topic = sport', from, to });
    await feed.members.grant(dee.name);
    const offline = await pia.sealed.own('scoops', { offline: true });
    for (const [caption, time] of Object.entries(times)) {
      await atTime(time, () => publish(offline, caption));
    }
    expect(await feed.send()).toBe(3);
    expect(await captions(dee, ann)).toEqual([
      ['In time'],
      ['A goal in the sun', 'Early', 'In time', 'Late'],
    ]);
  });
}

function plantedMarkers(people: People, at: (index: number) => Market, view: () => OperatorsView) {
  const KINDS = ['bytes', 'caption', 'fileName', 'filter', 'keyword', 'note', 'proposal'] as const;
  const plant = () =>
    Object.fromEntries(KINDS.map((kind) => [kind, newMarker()])) as Record<
      (typeof KINDS)[number],
      string
    >;
  const [secret, open] = [plant(), plant()];

  async function search(markers: Record<string, string>) {
    const { ledger, store, gateways, logs } = view();
    return {
      ledger: await markersIn(contentsOf(...ledger), markers),
      store: await markersIn(contentsOf(...store), markers),
      gateways: await markersIn(contentsOf(...gateways), markers),
      logs: await markersIn([Buffer.from(logs)], markers),
    };
  }

  async function sealedStory(mode: RoutingMode): Promise<void> {
    const [pia, ann] = await Promise.all([people.photographer(), people.customer()]);
    const { caption, fileName, keyword, note, proposal } = secret;
    const feed = await pia.sealed.open('scoops', { mode });
    const filter = `${keyword} OR ${secret.filter}`;
    const membership = await ann.sealed.join(feed.title, { filter, note });
    await feed.members.grant(ann.name);
    const bytes = Buffer.from(secret.bytes.repeat(20));
    const { asset, sha256 } = await people.publish(feed, caption, {
      bytes,
      fileName,
      keywords: [keyword],
    });
    expect(hashesIn(await ann.read(feed))).toEqual([sha256]);
    await membership.askToEdit(asset.id, { note });
    await feed.edits.grant(asset.id, ann.name);
    await membership.propose(asset.id, proposal, { note });
    await feed.edits.approve(asset.id, ann.name, 1);
    expect(captionsIn(await ann.read(feed))).toEqual([proposal]);

    const picture = withSegments(await drawPhoto(mode), iimSegment([IIM.city, secret.bytes]));
    const text = { fileName, keywords: [keyword], credit: note, instructions: note };
    const scoop = await people.publish(feed, caption, {
      kind: 'photo',
      bytes: picture,
      ...text,
      exclusive: 9,
    });
    await at(1).mint(ann.user, 9);
    await ann.read(feed);
    const { id } = scoop.asset;
    await membership.scoops.buy(id, await membership.scoops.offers(id), 'exclusive');
    expect((await membership.scoops.save(id, ann.output)).sha256).toBe(scoop.sha256);
  }

  /** Gives the customer's name. */
  async function openStory(): Promise<string> {
    const [pia, ann] = await Promise.all([people.photographer(), people.customer()]);
    const { caption, fileName: name, keyword: keywords, note, proposal } = open;
    const subscription = { name: 'desk', filter: open.filter };
    await success(at(1).post(ann.user, '/v1/subscriptions', subscription));
    const file = Buffer.from(open.bytes.repeat(20));
    const { id } = await at(0).publish(pia.user, { kind: 'file', file, name, caption, keywords });
    const edit = await ann.client.edits.ask(id, { note });
    await pia.client.edits.grant(edit.id);
    await ann.client.edits.propose(edit.id, proposal);
    return ann.name;
  }

  test('finds no planted word of a sealed feed, and every one of the open market', async () => {
    const [account] = await Promise.all([openStory(), sealedStory('rv'), sealedStory('srv')]);
    const hits = async (word: string) =>
      (await at(0).read(at(0).admin, `/v1/assets?q=${word}`)).items.length;
    await until(async () => (await hits(open.caption)) === 1);
    expect(await hits(secret.caption)).toBe(0);

    expect(await search(secret)).toEqual({ ledger: [], store: [], gateways: [], logs: [] });
    // Logs hold no content even of the open market, so a name shows that they are searched.
    const found = await search({ ...open, account });
    expect([...new Set([...found.ledger, ...found.store])]).toEqual(
      expect.arrayContaining([...KINDS]),
    );
    expect(found).toMatchObject({
      ledger: expect.arrayContaining(['caption', 'keyword']),
      store: expect.arrayContaining(['bytes']),
      gateways: expect.arrayContaining(['caption']),
      logs: ['account'],
    });
  });
}

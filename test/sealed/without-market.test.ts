import { randomBytes } from 'node:crypto';
import { type LocalServer, type SealedEvent, UnreachableError } from '../../client';
import { useGateway } from '../http/fixture';
import {
  all,
  hashesIn,
  captionsIn,
  type Device,
  failure,
  useSealedPeople,
} from '../support/sealed-people';
import { until } from '../support/wait';

const market = useGateway();
const people = useSealedPeople(() => market);
const { publish } = people;

const servers: LocalServer[] = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

async function served({ sealed }: Device, title: string): Promise<string> {
  const server = await sealed.serve([title]);
  servers.push(server);
  return server.url;
}

/** Stops the gateway and its ledger for as long as `job` takes. */
async function whileDown(job: () => Promise<void>): Promise<void> {
  let outcome = Promise.resolve();
  const port = Number(new URL(market.url).port);
  await market.restart({ port }, () => (outcome = job()).catch(() => undefined));
  return outcome;
}

describe.each(['rv', 'srv'] as const)('in mode %s', (mode) => {
  test('members read from the publisher, from each other and from a file', async () => {
    const pia = await people.photographer();
    const feed = await pia.sealed.open('scoops', { mode });
    const [ann, bob, cal] = await people.members(feed, '', 'goal', 'topic = weather');
    const goal = await publish(feed, 'A goal', { bytes: randomBytes(150_000) });

    await whileDown(async () => {
      await expect(ann.read(feed)).rejects.toBeInstanceOf(UnreachableError);
      const offline = await pia.sealed.own('scoops', { offline: true });
      const fog = await publish(offline, 'Fog', { topics: ['weather'] });

      const fromPia = await ann.read(feed, { source: await served(pia, 'scoops') });
      expect(hashesIn(fromPia)).toEqual([goal.sha256, fog.sha256]);
      const fromAnn = await bob.read(feed, { source: await served(ann, feed.title) });
      expect(hashesIn(fromAnn)).toEqual([goal.sha256]);
      const source = people.freshPath();
      const packed = await ann.sealed.pack(feed.title, source);
      expect(packed).toEqual({ entries: 5, withoutFile: 0, cursor: 5 });
      expect(hashesIn(await cal.read(feed, { source }))).toEqual([fog.sha256]);
    });

    expect(await feed.send()).toBe(1);
    await publish(feed, 'A goal in the fog', { topics: ['weather'] });
    for (const member of [ann, bob, cal]) {
      expect(captionsIn(await member.read(feed))).toEqual(['A goal in the fog']);
    }
  });
});

test('what is done off line reaches the market in order, once it is sent', async () => {
  const pia = await people.photographer();
  const feed = await pia.sealed.open('scoops');
  const [ann, bob] = await people.members(feed, '', '');
  const offline = await pia.sealed.own('scoops', { offline: true });
  const first = await publish(offline, 'First');
  await offline.members.revoke(bob.name);
  await offline.correct(first.asset.id, { caption: 'First, corrected' });
  expect(captionsIn(await ann.read(feed))).toEqual([]);

  expect([await feed.send(), await feed.send()]).toEqual([3, 0]);
  expect(captionsIn(await ann.read(feed))).toEqual(['First', 'First, corrected']);
  expect(captionsIn(await bob.read(feed))).toEqual(['First']);
});

test('a publisher who loses the market is refused before anything is written', async () => {
  const pia = await people.photographer();
  const feed = await pia.sealed.open('scoops');
  await whileDown(() => expect(publish(feed, 'Lost')).rejects.toBeInstanceOf(UnreachableError));
  expect(await feed.send()).toBe(0);
});

test('a member passes on what is not for it only after mirroring', async () => {
  const pia = await people.photographer();
  const feed = await pia.sealed.open('scoops');
  const [ann, bob] = await people.members(feed, 'goal', 'fog');
  await publish(feed, 'Fog');
  await publish(feed, 'A goal');
  await ann.read(feed);
  const source = await served(ann, feed.title);
  await expect(bob.read(feed, { source })).rejects.toMatchObject(
    failure('missing', /lacks the file of entry 3/),
  );
  expect(await all(ann.sealed.mirror(feed.title))).toEqual([2, 3]);
  expect(captionsIn(await bob.read(feed, { source }))).toEqual(['Fog']);
  expect(captionsIn(await ann.read(feed, { restart: true }))).toEqual(['A goal']);
});

test('a follower of a peer gets what is published off line', async () => {
  const pia = await people.photographer();
  const feed = await pia.sealed.open('scoops');
  const [ann] = await people.members(feed, '');
  const options = { source: await served(pia, 'scoops'), follow: true, limit: 1 };
  const events = (await ann.sealed.membership(feed.title)).read(ann.output, options);
  expect((await events.next()).value).toMatchObject({ type: 'answer', outcome: 'granted' });
  const rest = all(events);
  const { sha256 } = await publish(await pia.sealed.own('scoops', { offline: true }), 'Live');
  expect(hashesIn(await rest)).toEqual([sha256]);
});

test('a follower of the market waits out an outage, and misses nothing', async () => {
  const pia = await people.photographer();
  const feed = await pia.sealed.open('scoops');
  const [ann] = await people.members(feed, '');
  const stop = new AbortController();
  let outages = 0;
  let reading: Promise<SealedEvent[]> | undefined;
  try {
    await whileDown(async () => {
      const onOutage = () => void (outages += 1);
      reading = ann.read(feed, { follow: true, limit: 1, signal: stop.signal, onOutage });
      await until('the follower has missed the market', () => outages > 0);
    });
    await publish(feed, 'Back');
    expect(captionsIn((await reading) ?? [])).toEqual(['Back']);
  } finally {
    stop.abort();
  }
});

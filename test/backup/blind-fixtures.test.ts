import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { startBroker } from '../../brokers/broker';
import { createHome } from '../../brokers/home';
import { Authority } from '../../client/blind/authority';
import { charterIn } from '../../client/blind/charter-file';
import { Epochs } from '../../client/blind/epochs';
import { Mailbox } from '../../client/blind/mailbox';
import { makeRequest, openParty } from '../../client/blind/party';
import { BlindPublisher } from '../../client/blind/publisher';
import { type Role, ROLES } from '../../confidential/blind/charter';
import { freePort } from '../../network/fabric/launcher/ports';
import { told } from '../support/blind-watching';
import { all } from '../support/sealed-people';
import { until } from '../support/wait';
import { fixture, isSince, keep, NEW_FIXTURE, VERSIONS } from './fixture-folders';
import { useWorkshop } from './workshop';

const CONTACT = 'pia@example.org';

const running = new Map<Role, { close(): Promise<void> }>();
async function stop(...roles: Role[]) {
  for (const role of roles) {
    await running.get(role)?.close();
    running.delete(role);
  }
}
afterEach(() => stop(...ROLES));

const { path } = useWorkshop();
const charter = () => charterIn(path('authority'));

/** The ports of a stored charter may be taken here, so the brokers move as a user would move them. */
async function startAtNewAddresses() {
  const [ports, cards] = [new Set<number>(), []];
  for (const role of ROLES) {
    cards.push(await createHome(path(role), role, `http://127.0.0.1:${await freePort(ports)}`));
  }
  const authority = await Authority.create(path('authority'), cards);
  for (const role of ROLES) {
    running.set(role, await startBroker(path(role), { charter: charter(), log: () => undefined }));
  }
  return { authority, epochs: new Epochs(authority) };
}

async function publish(caption: string) {
  writeFileSync(path('story.txt'), caption);
  const publisher = new BlindPublisher((await openParty(path('pia'), 'publisher', charter()))!);
  const listing = { kind: 'file' as const, topics: ['sport'], caption, editorial: 12 };
  return publisher.publish(path('story.txt'), listing, { contact: CONTACT });
}

async function read(name: string, limit: number, restart = false) {
  const mailbox = new Mailbox((await openParty(path(name), 'mailbox', charter()))!, name);
  const signal = AbortSignal.timeout(30_000);
  const events = await all(mailbox.read(path('out'), { follow: true, limit, restart, signal }));
  for (const event of events) {
    if (event.type !== 'publication') continue;
    // What is published now has a price, and so comes as a preview.
    const { original, caption } = event.asset;
    const content = original ? 'story.txt is for sale, and has no preview.\n' : caption;
    expect(readFileSync(event.path, 'utf8')).toBe(content);
  }
  return told(events);
}

async function approve(authority: Authority, name: string) {
  const request = await authority.readRequest(path(`${name}.request`), 'mailbox');
  await authority.approve(
    await authority.consider(request, { owner: 'an agency', to: '2999-01-01' }),
  );
}

if (NEW_FIXTURE) {
  test(`makes the blind matching of the fixture ${NEW_FIXTURE}`, async () => {
    const { authority, epochs } = await startAtNewAddresses();
    const waiting = async (role: Role) => (await epochs.link(role).status()).waiting;
    const pia = await makeRequest(path('pia'), { type: 'publisher', name: 'pia' }, charter());
    await authority.enrol({ name: 'pia', keys: pia.identity.keys });
    for (const name of ['desk', 'late']) {
      // It has a tag of each kind, so that a later version must spell them all the same.
      const filter =
        'goal AND topic = sport AND NOT topic = weather AND editorial <= 20 AND NOT rain';
      const { request } = await makeRequest(path(name), { type: 'mailbox', filter }, charter());
      writeFileSync(path(`${name}.request`), request);
    }
    await approve(authority, 'desk');
    await all(epochs.start());
    await publish('read goal');
    expect(await read('desk', 1)).toEqual(['epoch 1', 'read goal']);
    await publish('unread goal');
    await until(
      'it is delivered',
      async () => (await waiting('matcher')) + (await waiting('unshuffler')) === 0,
    );

    // The evaluator goes once the plan is stored, so only the other two hold their parts.
    const link = epochs.link.bind(epochs);
    jest.spyOn(epochs, 'link').mockImplementation((role) => {
      if (role === 'evaluator' && existsSync(path('authority', 'next-epoch')))
        throw new Error('cut off');
      return link(role);
    });
    await expect(all(epochs.start())).rejects.toThrow('cut off');
    await stop('evaluator');
    await publish('goal at the unshuffler');
    await until('the unshuffler has it', async () => (await waiting('matcher')) === 0);
    await stop('unshuffler');
    await publish('goal at the matcher');
    await stop('matcher');
    keep(path(), 'blind', /^out$|\.txt$|desk\.request$/);
  });
}

describe.each(VERSIONS)('the blind matching of version %s', (version) => {
  const STORED = ['unread goal', 'goal at the unshuffler', 'goal at the matcher'];
  beforeEach(() => cpSync(fixture(version, 'blind'), path(), { recursive: true }));

  test('delivers what was waiting, once, and goes on in the same epoch', async () => {
    await startAtNewAddresses();
    expect(await publish('unread goal')).toMatchObject({ created: false });
    await publish('goal in the rain');
    await publish('new goal');
    expect(await read('desk', 4)).toEqual([...STORED, 'new goal']);
    expect(await read('desk', 1, true)).toEqual(['epoch 1', 'read goal']);
  });

  test('finishes the epoch that was begun, and approves a request that was made', async () => {
    const { authority, epochs } = await startAtNewAddresses();
    expect(await all(epochs.start({ ifChanged: true }))).toMatchObject([{ epoch: 2 }]);
    await publish('goal 2');
    await approve(authority, 'late');
    expect(await all(epochs.start())).toMatchObject([{ epoch: 3, publishers: 1 }]);
    await publish('goal 3');
    expect(await read('desk', 5)).toEqual([...STORED, 'epoch 2', 'goal 2', 'epoch 3', 'goal 3']);
    expect(await read('late', 1)).toEqual(['epoch 3', 'goal 3']);
  });

  if (!isSince('0.2.0', version)) return;

  test('gives only the preview of what has a price, and whom to ask for it', async () => {
    await startAtNewAddresses();
    const mailbox = new Mailbox((await openParty(path('desk'), 'mailbox', charter()))!, 'desk');
    const options = { follow: true, limit: STORED.length, signal: AbortSignal.timeout(30_000) };
    const original = { fileName: 'story.txt', contact: CONTACT };
    expect(await all(mailbox.read(path('out'), options))).toMatchObject(
      STORED.map((caption) => ({ asset: { caption, prices: { editorial: 12 }, original } })),
    );
  });
});

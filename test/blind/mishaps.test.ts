import { once } from 'node:events';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Authority } from '../../client/blind/authority';
import { BrokerLink } from '../../client/blind/broker-link';
import { Mailbox } from '../../client/blind/mailbox';
import { BlindPublisher } from '../../client/blind/publisher';
import { UnreachableError } from '../../client/errors';
import { type Role, ROLES, signCharter } from '../../confidential/blind/charter';
import { sealRequest } from '../../confidential/blind/letters';
import { BLIND_LIMITS } from '../../confidential/blind/limits';
import { PATHS } from '../../confidential/blind/messages';
import { Identity } from '../../confidential/identity';
import { filesOf, type ProxiedSystem, startProxiedSystem, told } from '../support/blind-watching';
import { all } from '../support/sealed-people';
import { runCli, spawnCli } from '../support/serve';
import { until } from '../support/wait';

let system: ProxiedSystem;
let pia;
let reader;
beforeEach(async () => {
  system = await startProxiedSystem();
  [pia, reader] = [await system.publisher('pia'), await system.subscriber('goal')];
  await system.nextEpoch();
  await reader.read();
});
afterEach(async () => {
  jest.restoreAllMocks();
  await system.close();
});

describe('a file that a disk loses while it waits', () => {
  const HARMS = {
    altered: (path: string) => writeFileSync(path, readFileSync(path).reverse()),
    gone: (path: string) => rmSync(path),
  };
  const newFileOf = (role: Role, before: string[]) =>
    system.path(
      role,
      'files',
      filesOf(system, role).find((file) => !before.includes(file))!,
    );

  test.each([
    ['matcher', 'unshuffler', 'altered'],
    ['matcher', 'unshuffler', 'gone'],
    ['unshuffler', 'evaluator', 'altered'],
  ] as const)('at the %s for the %s, %s, costs that one publication', async (role, next, harm) => {
    const before = filesOf(system, role);
    await system.stop(next);
    await pia.publish('lost goal');
    await until('it waits', async () => (await system.epochs.link(role).status()).waiting === 1);
    HARMS[harm](newFileOf(role, before));
    await pia.publish('goal');
    await system.start(next);
    await system.settled();

    await expect(reader.read()).rejects.toMatchObject({ code: 'damaged' });
    expect(told(await reader.read({ skipLost: true }))).toEqual([
      expect.stringMatching(/^lost: The file of entry 2/),
      'goal',
    ]);
  });

  test('costs nothing if the next broker had taken it', async () => {
    const before = filesOf(system, 'matcher');
    const losing = system.proxies.unshuffler.trap(PATHS.stream, 'unanswered', () =>
      HARMS.gone(newFileOf('matcher', before)),
    );
    await pia.publish('goal');
    await losing;
    await system.settled();
    expect(told(await reader.read())).toEqual(['goal']);
  });
});

test('a request or a card with a key that nothing can be sealed to is refused', async () => {
  const { authority } = system;
  const odd = new Identity();
  odd.keys.box = Buffer.alloc(32).toString('base64url');
  for (const request of [
    { type: 'mailbox', filter: 'goal' },
    { type: 'publisher', name: 'odd' },
  ] as const) {
    const path = system.file(await sealRequest(odd, authority.identity.keys, request));
    await expect(authority.readRequest(path, request.type)).rejects.toThrow('a malformed point');
  }
  const cards = ROLES.map((role) => ({ role, ...authority.charter.brokers[role] }));
  await expect(
    Authority.create(system.path('another'), cards.with(1, { ...cards[1]!, keys: odd.keys })),
  ).rejects.toThrow(/unshuffler's card .*a malformed point/);
});

test('an epoch that is too large is refused, and a smaller one can follow', async () => {
  jest.replaceProperty(BLIND_LIMITS, 'partBytes', 5000 as never);
  await system.publisher('quentin');
  await expect(system.nextEpoch()).rejects.toThrow(/matcher's part .* Expel some publishers/);
  await system.authority.expel('quentin');
  expect(await system.nextEpoch()).toBe(2);
});

test("a publisher and a reader are told if the brokers are another authority's", async () => {
  const charter = signCharter(new Identity(), system.authority.charter.brokers);
  const stranger = await system.publisher('quentin', { isEnrolled: false });
  const publishing = new BlindPublisher({ ...stranger.party, charter }).publish('photo.jpg', {});
  await expect(publishing).rejects.toThrow('serves another authority');
  const reading = all(new Mailbox({ ...reader.party, charter }, 'desk').read(reader.output));
  await expect(reading).rejects.toThrow('serves another authority');
});

test.each([
  ['text/html', '<h1>Back soon</h1>'],
  ['application/json', '{"maintenance": true}'],
])("a proxy's page of %s is an outage, and not a lost entry", async (type, page) => {
  const proxy = createServer((_, res) => res.writeHead(200, { 'Content-Type': type }).end(page));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  try {
    const charter = structuredClone(system.authority.charter);
    charter.brokers.evaluator.url = `http://127.0.0.1:${(proxy.address() as { port: number }).port}`;
    const mailbox = new Mailbox({ ...reader.party, charter }, 'desk');
    await expect(all(mailbox.read(reader.output))).rejects.toThrow(UnreachableError);
    const request = { path: `${PATHS.entries}/2/body` };
    await expect(
      new BrokerLink(charter, 'evaluator').download(request, async () => undefined),
    ).rejects.toThrow(UnreachableError);
  } finally {
    proxy.close().closeAllConnections();
  }
});

test('one command at a time reads a mailbox', async () => {
  const home = system.path('home');
  cpSync(reader.party.folder, system.path('home/blind/mailboxes/desk'), { recursive: true });
  const args = ['blind', 'read', 'desk', '-o', reader.output];
  const following = spawnCli([...args, '--follow', '--restart'], { home });
  try {
    await following.printed(/APPROVED/);
    expect(await runCli(args, { home })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Another command is reading desk.'),
    });
  } finally {
    following.child.kill('SIGKILL');
    await following.ended;
  }
  expect((await runCli(args, { home })).status).toBe(0);
});

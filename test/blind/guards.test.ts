import { randomBytes, randomUUID } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { startBroker } from '../../brokers/broker';
import { BrokerDatabase } from '../../brokers/database';
import { Authority } from '../../client/blind/authority';
import { BrokerLink } from '../../client/blind/broker-link';
import { charterIn } from '../../client/blind/charter-file';
import { Epochs } from '../../client/blind/epochs';
import { makeRequest, openParty } from '../../client/blind/party';
import * as describing from '../../client/confidential/describe-file';
import { readIdentity } from '../../client/confidential/identity-file';
import { loadAbe } from '../../confidential/blind/abe';
import { type Role, ROLES } from '../../confidential/blind/charter';
import { G1_BYTES, signHeader, signPass } from '../../confidential/blind/header';
import { BLIND_LIMITS } from '../../confidential/blind/limits';
import * as locks from '../../confidential/blind/lock';
import { PATHS, sealMessage, writeRelayed } from '../../confidential/blind/messages';
import { framed } from '../../confidential/bytes';
import { Identity } from '../../confidential/identity';
import { MARK_BYTES } from '../../confidential/marks';
import { sha256Hex, shortId } from '../../protocol/hashing';
import { MIB } from '../../protocol/limits';
import { malformedPoints } from '../support/blind-points';
import { type BlindSystem, startBlindSystem } from '../support/blind-system';
import { filesOf, told } from '../support/blind-watching';
import { all } from '../support/sealed-people';
import { runCli } from '../support/serve';

// A compiled module's exports cannot be spied on, and a copy's can.
jest.mock('../../client/confidential/describe-file', () => ({
  __esModule: true,
  ...jest.requireActual<object>('../../client/confidential/describe-file'),
}));
jest.mock('../../confidential/blind/lock', () => ({
  __esModule: true,
  ...jest.requireActual<object>('../../confidential/blind/lock'),
}));

const NOTHING = Buffer.alloc(0);
const BODY = Buffer.from('stands for a ciphertext');
const MALFORMED = ['off the curve', 'outside the subgroup', 'infinity'] as const;
/** Each comparison takes dozens of leaves. */
const OVERSIZED = Array.from(
  { length: 20 },
  (_, index) => `(takenAt > 20${10 + index}-03-07 AND goal)`,
).join(' OR ');

let system: BlindSystem;
let pia;
let reader;

async function setUp(options?) {
  system = await startBlindSystem(options);
  pia = await system.publisher('pia');
  reader = await system.subscriber('goal');
  await system.nextEpoch();
  await reader.read();
}
afterEach(async () => {
  jest.restoreAllMocks();
  await system.close();
});

const refusal = (code: string, message: RegExp) => ({
  code,
  message: expect.stringMatching(message),
});
const identityOf = async (party: string) =>
  party === 'stranger' ? new Identity() : (await readIdentity(system.path(party)))!.identity;
const post = (to: Role, path: string, message: Buffer, file = NOTHING) =>
  system.epochs.link(to).post(path, { message, file: [file] }, z.looseObject({}));

/** `signer` seals it, as if it were `from`. */
const sealed = async (signer: string, from, to: Role, content: Buffer) =>
  sealMessage(system.authority.charter, { from, to }, await identityOf(signer), content);
const orderOf = (order: object) => Buffer.from(JSON.stringify(order));
const startOf = (sequence: number, epoch = 1) =>
  writeRelayed({ sequence, epoch, header: NOTHING, hits: NOTHING });

/** Well-formed, with a pass from `voucher`, and matching no filter. */
async function headerBy(
  identity: Identity,
  { voucher = system.authority.identity, passFor = {}, ...changes } = {},
) {
  const { lock } = await locks.lockUnder(['words:none'], await anyEpoch());
  const { epoch, ...holder } = { epoch: 1, name: 'pia', keys: identity.keys, ...passFor };
  const publisher = { name: 'pia', keys: identity.keys, pass: signPass(voucher, epoch, holder) };
  const body = { sha256: sha256Hex(BODY), bytes: BODY.length };
  return signHeader(identity, {
    id: shortId('test', randomUUID()),
    epoch: 1,
    publisher,
    body,
    ...lock,
    ...changes,
  });
}
async function anyEpoch() {
  return { tagKey: randomBytes(32).toString('hex'), Y: (await loadAbe()).setUp().Y };
}

/** Nothing was stored, and the stream goes on. */
async function expectUnharmed() {
  await system.settled();
  expect(filesOf(system, 'evaluator')).toHaveLength(1);
  await pia.publish('goal');
  await system.settled();
  expect(told(await reader.read())).toEqual(['goal']);
  for (const role of ROLES) {
    expect(await system.epochs.link(role).status()).toMatchObject({
      epoch: 1,
      held: 1,
      fault: null,
    });
  }
}

describe('a broker', () => {
  beforeEach(() => setUp());

  test.each([
    ['unshuffler', 'matcher'],
    ['evaluator', 'unshuffler'],
  ] as const)('the %s takes the stream only from the %s, in order and once', async (to, from) => {
    const others = ['stranger', 'authority', ...ROLES].filter((party) => party !== from);
    const onlyFrom = refusal('bad_signature', new RegExp(`only from the ${from}`));
    for (const signer of others) {
      for (const claimed of [from, signer]) {
        const message = await sealed(signer, claimed, to, startOf(2));
        await expect(post(to, PATHS.stream, message)).rejects.toMatchObject(onlyFrom);
      }
    }
    const misdirected = await sealed(from, from, from, startOf(2));
    for (const message of [misdirected, NOTHING, randomBytes(500)]) {
      await expect(post(to, PATHS.stream, message)).rejects.toMatchObject(onlyFrom);
    }

    const send = async (content: Buffer) =>
      post(to, PATHS.stream, await sealed(from, from, to, content));
    const outOfOrder = refusal('cursor_ahead', /does not follow/);
    expect(await send(startOf(1))).toEqual({});
    await expect(send(startOf(1, 2))).rejects.toMatchObject(outOfOrder);
    await expect(send(startOf(3))).rejects.toMatchObject(outOfOrder);
    await expect(send(startOf(2, 2))).rejects.toThrow(/no part of epoch 2/);
    const header = await headerBy(pia.party.identity);
    await expect(
      send(writeRelayed({ sequence: 2, epoch: 1, header, hits: Buffer.alloc(1) })),
    ).rejects.toThrow(/bits do not fit/);
    await expectUnharmed();
    await expect(send(startOf(1))).rejects.toMatchObject(outOfOrder);
  });

  test('takes orders only from the authority, and no old one', async () => {
    const hold = (epoch: number) =>
      orderOf({ type: 'hold', epoch, part: { sha256: sha256Hex(BODY), bytes: BODY.length } });
    const order = async (signer: string, to: Role, content: Buffer) =>
      post(to, PATHS.orders, await sealed(signer, 'authority', to, content), BODY);
    for (const to of ROLES) {
      for (const signer of ['stranger', ...ROLES]) {
        for (const content of [hold(2), orderOf({ type: 'start', epoch: 1 })]) {
          await expect(order(signer, to, content)).rejects.toMatchObject(
            refusal('bad_signature', /only from the authority/),
          );
        }
      }
      await expect(order('authority', to, hold(1))).rejects.toThrow(/given epoch 1 already/);
      await expect(order('authority', to, hold(2))).rejects.toThrow(/The part is refused/);
      await expect(order('authority', to, orderOf({ type: 'start', epoch: 2 }))).rejects.toThrow(
        to === 'matcher' ? /no part of epoch 2/ : /nothing at this address/,
      );
      expect(filesOf(system, to)).toHaveLength(1);
    }
    await expectUnharmed();
    await system.nextEpoch();
    await expect(
      order('authority', 'matcher', orderOf({ type: 'start', epoch: 1 })),
    ).rejects.toThrow(/no part of epoch 1/);
  });

  test('cannot be passed by', async () => {
    const header = await headerBy(pia.party.identity);
    for (const to of ['unshuffler', 'evaluator'] as const) {
      await expect(post(to, PATHS.publications, header, BODY)).rejects.toMatchObject({
        code: 'not_found',
      });
    }
    const relayed = await sealed('unshuffler', 'unshuffler', 'matcher', startOf(2));
    await expect(post('matcher', PATHS.stream, relayed)).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  test('refuses a message that is oversized or cut short', async () => {
    for (const role of ROLES) {
      await expect(
        post(role, PATHS.orders, Buffer.alloc(BLIND_LIMITS.messageBytes + 1)),
      ).rejects.toMatchObject(refusal('too_large', /at most/));
      const url = system.authority.charter.brokers[role].url + PATHS.orders;
      for (const body of [NOTHING, framed(BODY).subarray(0, -1)]) {
        const reply = await fetch(url, { method: 'POST', body });
        expect([reply.status, await reply.text()]).toEqual([
          400,
          expect.stringMatching(/cut short/),
        ]);
      }
    }
  });
});

describe('the matcher', () => {
  beforeEach(() => setUp());
  const publish = (header: Buffer, body = BODY) =>
    post('matcher', PATHS.publications, header, body);

  test('refuses a publisher that is not enrolled, or not yet', async () => {
    const stranger = await system.publisher('sam', { isEnrolled: false });
    for (const publisher of [stranger, await system.publisher('paul')]) {
      await expect(publisher.publish('goal')).rejects.toMatchObject(
        refusal('role_forbidden', /not enrolled in epoch 1/),
      );
    }
  });

  test("refuses a header without the authority's pass for those keys, that name and that epoch", async () => {
    const [own, stranger] = [pia.party.identity, new Identity()];
    for (const header of [
      await headerBy(stranger, { voucher: stranger }),
      await headerBy(stranger, { passFor: { keys: own.keys } }),
      await headerBy(own, { passFor: { name: 'paul' } }),
      await headerBy(own, { passFor: { epoch: 2 } }),
    ]) {
      await expect(publish(header)).rejects.toMatchObject(
        refusal('role_forbidden', /has not enrolled its publisher/),
      );
    }
    const altered = await headerBy(own);
    altered[altered.length - 70]! ^= 1;
    await expect(publish(altered)).rejects.toThrow(/header is refused: it was altered/);

    const genuine = await headerBy(own);
    expect([await publish(genuine), await publish(genuine)]).toEqual([
      { created: true },
      { created: false },
    ]);
    await expectUnharmed();
  });

  test('refuses a malformed S', async () => {
    const points = await malformedPoints('G2');
    for (const kind of MALFORMED) {
      await expect(
        publish(await headerBy(pia.party.identity, { S: points[kind] })),
      ).rejects.toMatchObject(refusal('invalid_input', /malformed point/));
    }
    await expectUnharmed();
  });

  test('takes the largest header, and refuses one that the next broker would', async () => {
    const withTags = (count: number) => ({
      marks: Buffer.alloc(count * MARK_BYTES),
      points: Buffer.alloc(count * G1_BYTES),
    });
    const own = pia.party.identity;
    expect(await publish(await headerBy(own, withTags(BLIND_LIMITS.tags)))).toEqual({
      created: true,
    });
    await expect(publish(await headerBy(own, withTags(BLIND_LIMITS.tags + 1)))).rejects.toThrow(
      /over 8192 tags/,
    );
    const room = BLIND_LIMITS.messageBytes - (await headerBy(own, { padding: '' })).length;
    await expect(publish(await headerBy(own, { padding: 'x'.repeat(room) }))).rejects.toMatchObject(
      refusal('too_large', /A header is at most/),
    );
    await expectUnharmed();
  });

  test('refuses a file that is cut short, altered or too long, and then takes the right one', async () => {
    const header = await headerBy(pia.party.identity);
    for (const body of [
      NOTHING,
      BODY.subarray(1),
      Buffer.from(BODY).reverse(),
      Buffer.concat([BODY, BODY]),
    ]) {
      await expect(publish(header, body)).rejects.toMatchObject(
        refusal('invalid_input', /The file is refused/),
      );
      expect(filesOf(system, 'matcher')).toHaveLength(1);
    }
    expect(await publish(header)).toEqual({ created: true });
  });
});

test('a refusal reaches a sender that is still uploading 30 MB', async () => {
  await setUp({ asProcesses: true });
  const large = randomBytes(30 * MIB);
  const body = { sha256: sha256Hex(large), bytes: large.length };
  const [own, stranger] = [pia.party.identity, new Identity()];
  const cases: [Role, string, Buffer, RegExp][] = [
    [
      'matcher',
      PATHS.publications,
      await headerBy(stranger, { voucher: stranger, body }),
      /not enrolled/,
    ],
    [
      'matcher',
      PATHS.publications,
      await headerBy(own, { epoch: 2, passFor: { epoch: 2 }, body }),
      /it is now epoch 1/,
    ],
    ['matcher', PATHS.publications, await headerBy(own), /too long/],
    ['matcher', PATHS.publications, large, /A message is at most/],
    [
      'unshuffler',
      PATHS.stream,
      await sealed('matcher', 'matcher', 'unshuffler', startOf(9)),
      /does not follow/,
    ],
    ['evaluator', PATHS.orders, BODY, /only from the authority/],
    ['evaluator', PATHS.publications, BODY, /nothing at this address/],
  ];
  for (let round = 0; round < 3; round++) {
    for (const [to, path, message, why] of cases)
      await expect(post(to, path, message, large)).rejects.toThrow(why);
  }
  const header = await headerBy(own, { body });
  for (const created of [true, false]) {
    expect(await post('matcher', PATHS.publications, header, large)).toEqual({ created });
  }
});

describe('an oversized filter', () => {
  beforeEach(() => setUp());

  test('is refused by subscribe, before anything is made', async () => {
    const [home, request] = [system.path('home'), system.path('desk.request')];
    for (const [filter, why] of [
      [OVERSIZED, /leaves, and a blind one has at most 256/],
      ['goal '.repeat(300), /1,?000/],
    ] as const) {
      const args = [
        'blind',
        'subscribe',
        'desk',
        '--filter',
        filter,
        '--charter',
        system.charterPath,
        '-o',
        request,
      ];
      expect(await runCli(args, { home })).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(why),
      });
    }
    expect([existsSync(home), existsSync(request)]).toEqual([false, false]);
  });

  test('is refused by approve, if another client has asked for it', async () => {
    await expect(system.subscriber(OVERSIZED)).rejects.toMatchObject(
      refusal('invalid_filter', /at most 256/),
    );
    await expect(system.subscriber('goal '.repeat(300))).rejects.toThrow(/is refused/);
    await expect(system.subscriber('NOT goal')).rejects.toThrow(/opens everything/);
    await expect(system.subscriber('photographer = pai')).rejects.toThrow(/no such publisher/);
    expect(await system.authority.register.approvals.all()).toHaveLength(1);
  });
});

describe('a reader', () => {
  beforeEach(() => setUp());

  test('refuses a malformed C, saves nothing of it, and goes on', async () => {
    const [points, { lockUnder }] = [await malformedPoints('G1'), { ...locks }];
    for (const kind of MALFORMED) {
      jest.spyOn(locks, 'lockUnder').mockImplementationOnce(async (...args) => {
        const locked = await lockUnder(...args);
        locked.lock.points.fill(points[kind]);
        return locked;
      });
      await pia.publish('bad goal');
    }
    await pia.publish('goal');
    await system.settled();
    const refused = 'refused: The publication by pia is refused: it holds a malformed point.';
    expect(told(await reader.read())).toEqual([refused, refused, refused, 'goal']);
    expect(readdirSync(reader.output)).toHaveLength(2);

    const home = system.path('home');
    cpSync(reader.party.folder, system.path('home', 'blind', 'mailboxes', 'desk'), {
      recursive: true,
    });
    const { status, stdout } = await runCli(
      ['blind', 'read', 'desk', '--restart', '-o', reader.output],
      { home },
    );
    expect([status, stdout.match(/SKIPPED.*malformed point/g)?.length]).toEqual([1, 3]);
    expect(stdout).toMatch(/#5 .*goal/);
  });

  const ITEM = '(SELECT item FROM entries WHERE position = 2)';
  const fileOf = (database) =>
    system.path('evaluator', 'files', database.row(`SELECT file FROM items WHERE id = ${ITEM}`)[0]);
  const flipped = (bytes: Buffer) =>
    bytes.map((byte, index) => (index === bytes.length - 1 ? byte ^ 1 : byte));

  async function damage(harm: (database: BrokerDatabase) => unknown) {
    await system.settled();
    await system.stop('evaluator');
    const database = new BrokerDatabase(system.path('evaluator'));
    harm(database);
    database.close();
    await system.start('evaluator');
  }

  test.each([
    [
      'an altered file',
      'damaged',
      (database) => writeFileSync(fileOf(database), flipped(readFileSync(fileOf(database)))),
    ],
    [
      'a file cut short',
      'damaged',
      (database) => writeFileSync(fileOf(database), readFileSync(fileOf(database)).subarray(0, 9)),
    ],
    ['a missing file', 'missing', (database) => rmSync(fileOf(database))],
    [
      'a missing entry',
      'missing',
      (database) => database.run('DELETE FROM entries WHERE position = 2'),
    ],
    [
      'an altered header',
      'damaged',
      (database) => {
        const [header] = database.row(`SELECT content FROM items WHERE id = ${ITEM}`);
        database.run(`UPDATE items SET content = ? WHERE id = ${ITEM}`, flipped(header));
      },
    ],
    [
      'a replayed key',
      'out_of_order',
      (database) => database.run('UPDATE entries SET item = 1 WHERE position = 2'),
    ],
  ])('stops at %s, until it is told to skip it', async (_, code, harm) => {
    await pia.publish('lost goal');
    await pia.publish('goal');
    await damage(harm);
    await expect(reader.read()).rejects.toMatchObject({ code });
    await expect(reader.read({ follow: true })).rejects.toMatchObject({ code });
    expect(existsSync(reader.output)).toBe(false);
    expect(told(await reader.read({ skipLost: true }))).toEqual([
      expect.stringMatching(/^lost: /),
      'goal',
    ]);
    expect(await reader.read()).toEqual([]);
  });

  test('takes no publication twice', async () => {
    await pia.publish('goal');
    await damage((database) =>
      database.run('INSERT INTO entries SELECT mailbox, 3, item FROM entries WHERE position = 2'),
    );
    expect(await reader.captions({ limit: 1 })).toEqual(['goal']);
    await expect(reader.read()).rejects.toMatchObject(
      refusal('out_of_order', /Entry 3 .*replayed/),
    );
  });

  test("lets no publisher pose as a version of another's photo", async () => {
    const mal = await system.publisher('mal');
    await system.nextEpoch();
    const { id } = await pia.publish('goal');
    const { withDescribedFile } = { ...describing };
    for (const pose of [{ id }, { version: 2 }, { editedBy: 'pia' }, { reason: 'Wrong caption' }]) {
      jest
        .spyOn(describing, 'withDescribedFile')
        .mockImplementationOnce((path, listing, name, work) =>
          withDescribedFile(path, listing, name, (file) =>
            work({ ...file, asset: { ...file.asset, ...pose } }),
          ),
        );
      await mal.publish('own goal');
    }
    await system.settled();
    expect(told(await reader.read())).toEqual([
      'epoch 2',
      'goal',
      expect.stringMatching(/^refused: .*the id of another publisher's/),
      ...Array(3).fill(expect.stringMatching(/^refused: .*poses as a version/)),
    ]);
  });

  test("that has lost an epoch's key loses that epoch, and no more", async () => {
    await system.nextEpoch();
    await pia.publish('lost goal');
    await system.nextEpoch();
    await pia.publish('goal');
    await damage((database) =>
      database.run(`UPDATE items SET content = ? WHERE id = ${ITEM}`, randomBytes(3000)),
    );
    await expect(reader.read()).rejects.toMatchObject({ code: 'damaged' });
    const lost = expect.stringMatching(/^lost: /);
    expect(told(await reader.read({ skipLost: true }))).toEqual([lost, lost, 'epoch 3', 'goal']);
  });
});

describe('a charter', () => {
  beforeEach(() => setUp());

  test("of another authority is refused by all who have one, as are that authority's orders", async () => {
    const cards = ROLES.map((role) => ({ role, ...system.authority.charter.brokers[role] }));
    const other = await Authority.create(system.path('other'), cards);
    const [charter, changed] = [
      charterIn(other.folder),
      refusal('key_changed', /ANOTHER AUTHORITY'S/),
    ];
    const asked = { type: 'mailbox', filter: 'goal' } as const;
    await expect(openParty(pia.party.folder, 'publisher', charter)).rejects.toMatchObject(changed);
    await expect(openParty(reader.party.folder, 'mailbox', charter)).rejects.toMatchObject(changed);
    await expect(makeRequest(reader.party.folder, asked, charter)).rejects.toMatchObject(changed);
    await expect(
      startBroker(system.path('matcher'), { charter, log: () => undefined }),
    ).rejects.toMatchObject(changed);
    const epochs = new Epochs(other);
    await expect(all(epochs.start())).rejects.toThrow('serves another authority');
    await expect(epochs['order']('matcher', { type: 'start', epoch: 1 })).rejects.toMatchObject({
      code: 'bad_signature',
    });
    await expect(other.readRequest(system.file(reader.party.request), 'mailbox')).rejects.toThrow(
      /is refused/,
    );
    await expectUnharmed();
  });

  test('that was altered is refused, and one that mixes up addresses is noticed', async () => {
    const charter = structuredClone(system.authority.charter);
    charter.brokers.matcher.url = charter.brokers.evaluator.url;
    await expect(
      openParty(pia.party.folder, 'publisher', system.file(JSON.stringify(charter))),
    ).rejects.toThrow(/altered after its authority signed it/);
    await expect(new BrokerLink(charter, 'matcher').status()).rejects.toThrow(
      /is not this charter's matcher/,
    );
  });
});

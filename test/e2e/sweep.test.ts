import { randomBytes } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { LEFTOVER_HOURS, Sweep, UPLOAD_HOURS } from '../../gateway/assets/sweep';
import { FolderBackend } from '../../store/folder-backend';
import { blobKey } from '../../store/names';
import { sha256Hex } from '../../protocol/hashing';
import { MIB } from '../../protocol/limits';
import { REFUSAL_STATUS } from '../../protocol/refusals';
import { formOf, success, type User } from '../support/http';
import { drawPhoto } from '../support/photos';
import { openSealedFeed } from '../support/sealed-entries';
import { until } from '../support/wait';
import { filesIn, useGateway } from '../http/fixture';

const started = jest.spyOn(Sweep.prototype, 'start');
const market = useGateway({ quotaBytes: MIB });
const at = (...parts: string[]) => join(market.dataDir, ...parts);
const round = () => (started.mock.contexts.at(-1) as Sweep).round();
const isStored = (file: Buffer) => existsSync(at('store', blobKey(sha256Hex(file))));
const tracesOf = (file: Buffer) =>
  filesIn(at('store')).filter((path) => path.includes(sha256Hex(file)));

const send = ({ token }: User, file: Buffer, kind = 'file') =>
  market.call('POST', '/v1/uploads', { token, body: formOf({ file, kind }) });
const used = async (user: User) => (await send(user, randomBytes(MIB + 1))).body.usedBytes;

async function upload(user: User, file = randomBytes(10_000), kind = 'file') {
  const stored = await success(send(user, file, kind));
  const json = {
    file: stored.file,
    fileName: 'a.bin',
    topics: ['sport'],
    prices: { editorial: 5 },
  };
  return { file, publish: (more = {}) => market.post(user, '/v1/assets', { ...json, ...more }) };
}

/** Makes all that is pending now a week old, without that many rounds. */
async function ripen() {
  await round();
  const names = Object.keys(JSON.parse(readFileSync(at('sweep.json'), 'utf8')));
  const ages = Object.fromEntries(names.map((name) => [name, UPLOAD_HOURS]));
  writeFileSync(at('sweep.json'), JSON.stringify(ages));
}

async function sweep() {
  await ripen();
  await round();
}

/** Runs `work`, and `intruder` just before its `step`th call about `file`. Says if there was one. */
async function interleaved(
  file: Buffer,
  step: number,
  work: () => Promise<unknown>,
  intruder: () => Promise<unknown>,
) {
  let calls = 0;
  const spies = (['read', 'write', 'writeFrom', 'open', 'has', 'remove', 'list'] as const).map(
    (name) => {
      const call = FolderBackend.prototype[name] as (...args: unknown[]) => Promise<unknown>;
      return jest.spyOn(FolderBackend.prototype, name).mockImplementation(async function (
        this: FolderBackend,
        key: string,
        ...args: unknown[]
      ) {
        if (key.includes(sha256Hex(file)) && calls++ === step) await intruder();
        return call.call(this, key, ...args);
      } as never);
    },
  );
  await work().finally(() => spies.forEach((spy) => spy.mockRestore()));
  return calls > step;
}

let pia: User;
beforeEach(async () => {
  pia = await market.register('photographer');
});

test('removes an upload with its previews after a week of rounds, and frees its quota', async () => {
  const { file, publish } = await upload(pia, await drawPhoto('never published'), 'photo');
  await market.publish(pia, { file: randomBytes(20_000), kind: 'file' });

  for (let hour = 0; hour < UPLOAD_HOURS; hour++) {
    await round();
    if (hour === 100) await market.restart();
  }
  expect(isStored(file)).toBe(true);
  await round();

  expect(tracesOf(file)).toEqual([]);
  expect(await used(pia)).toBe(20_000);
  expect((await publish()).body.code).toBe('upload_required');
});

test('ages nothing by a clock that is a year ahead, or by a damaged record of ages', async () => {
  const { file } = await upload(pia);
  await round();
  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 365 * 86_400_000);
  await round().finally(() => clock.mockRestore());
  writeFileSync(at('sweep.json'), 'damage');
  await round();

  expect(isStored(file)).toBe(true);
});

test('waits anew after the same file is sent again, by anybody, and then repays each', async () => {
  const { file } = await upload(pia);
  const max = await market.register('photographer');
  for (const sender of [pia, max]) {
    await ripen();
    await upload(sender, file);
    await round();
    expect(isStored(file)).toBe(true);
  }

  await sweep();

  expect([tracesOf(file), await used(pia), await used(max)]).toEqual([[], 0, 0]);
});

describe('what is published', () => {
  /** An original, its replacement, a cover, a stored upload, and a sealed entry's two parts. */
  async function publishEveryKind(): Promise<Buffer[]> {
    const [first, second, cover] = [
      randomBytes(100),
      randomBytes(100),
      await drawPhoto(pia.account),
    ];
    const { id } = await market.publish(pia, { file: first, kind: 'file' });
    await upload(pia, cover, 'photo');
    const body = formOf({ file: second });
    await success(market.call('PATCH', `/v1/assets/${id}`, { token: pia.token, body }));
    const stored = await upload(pia);
    await success(stored.publish({ cover: sha256Hex(cover) }));
    const entry = await (await openSealedFeed(market, pia)).append();
    return [first, second, cover, stored.file, entry.header, entry.body!];
  }

  test('stays when the ledger is put back to before it, and when it is sent again', async () => {
    await market.restart({}, () => cpSync(at('ledger'), at('older'), { recursive: true }));
    const files = await publishEveryKind();
    await market.restart({}, () => {
      rmSync(at('ledger'), { recursive: true });
      renameSync(at('older'), at('ledger'));
    });

    await sweep();
    for (const file of files) await upload(pia, file);
    await sweep();

    expect(files.map(isStored)).toEqual(files.map(() => true));
  });

  test('stays without its pins, since the ledger names it', async () => {
    const files = await publishEveryKind();
    const charged = await used(pia);
    rmSync(at('store/records/pinned'), { recursive: true });

    await sweep();

    expect(files.map(isStored)).toEqual(files.map(() => true));
    expect(await used(pia)).toBe(charged);
  });
});

test('leaves a file that was there before it had a note, whoever sends it again', async () => {
  const { file } = await upload(pia);
  rmSync(at('store/records/pending'), { recursive: true });

  await upload(await market.register('photographer'), file);
  await sweep();

  expect(isStored(file)).toBe(true);
});

describe.each(['publication', 'upload'])('one %s that overlaps a sweep', (kind) => {
  test.each(['inside it', 'around it'])(
    'at any step, %s, is whole or is refused',
    async (order) => {
      const statuses = new Set<number>();
      for (let step = 0, isReached = true; isReached; step++) {
        const { file, publish } = await upload(pia);
        await ripen();
        let status = 0;
        const act = async () => {
          ({ status } = await (kind === 'upload' ? send(pia, file) : publish()));
        };

        isReached = await (order === 'inside it'
          ? interleaved(file, step, round, act)
          : interleaved(file, step, act, round));

        statuses.add(status);
        if (status !== 201) continue;
        expect(isStored(file)).toBe(true);
        if (kind === 'upload') await success(publish());
      }
      expect(statuses).toContain(201);
      expect([0, 201, REFUSAL_STATUS.upload_required, 503]).toEqual(
        expect.arrayContaining([...statuses]),
      );
    },
  );
});

test('two sweeps at once give the quota back once', async () => {
  await market.publish(pia, { file: randomBytes(500_000), kind: 'file' });
  for (let step = 0, isReached = true; isReached; step++) {
    const { file } = await upload(pia);
    await ripen();

    isReached = await interleaved(file, step, round, round);

    expect(await used(pia)).toBe(500_000);
  }
});

test('a sweep that dies at any step is finished later, and never repays twice', async () => {
  await market.publish(pia, { file: randomBytes(500_000), kind: 'file' });
  for (let step = 0, isReached = true; isReached; step++) {
    const { file } = await upload(pia);
    await ripen();
    const die = () => Promise.reject(new Error('The gateway died'));

    isReached = await interleaved(file, step, () => round().catch(() => undefined), die);
    await until('it is finished', async () => {
      await round();
      if (!tracesOf(file).some((path) => /pending/.test(path))) return true;
      await ripen();
      return false;
    });

    expect(await used(pia)).toBeGreaterThanOrEqual(500_000);
  }
});

test('removes what dead writers left in the store and the spool', async () => {
  const left = [at('store/tmp/dead.partial'), at('spool/hyperpubsub-dead')];
  for (const path of left) writeFileSync(path, 'half');

  for (let hour = 0; hour <= LEFTOVER_HOURS; hour++) await round();

  expect(left.filter(existsSync)).toEqual([]);
});

test('with two stores, waits until both are up, and then clears both', async () => {
  mkdirSync(at('second'));
  await market.restart({ backupStore: at('second') });
  const isHealthy = async () => (await market.call('GET', '/health')).body.status === 'ok';
  await until('it is filled', isHealthy);
  const { file } = await upload(pia);
  await ripen();

  renameSync(at('second'), at('away'));
  await until('it is missed', async () => !(await isHealthy()));
  await round();
  expect(isStored(file)).toBe(true);

  renameSync(at('away'), at('second'));
  await until('it is back', isHealthy);
  await round();
  expect(filesIn(market.dataDir).filter((path) => path.includes(sha256Hex(file)))).toEqual([]);
});

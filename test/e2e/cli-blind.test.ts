import { fork } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROLES } from '../../confidential/blind/charter';
import { freePort, isFree } from '../../network/fabric/launcher/ports';
import { CLI, spawnCli } from '../support/serve';
import { until } from '../support/wait';

jest.setTimeout(180_000);

const CHARTER = ['--charter', 'blind/authority/charter.json'];
/** Would set the window's title, clear the screen and reverse what follows. */
const ESCAPES = '\x1b]0;title\x07\x1b[2J\x9b2J\u202e';
/** Text may hold these, though they too would rewrite a line. */
const TRICKS = '\r\u202etitle\u2028';
const UNSAFE = /(?!\n)[\p{Cc}\p{Bidi_Control}]/u;

let root: string;
let ports: number[];
let commands: ReturnType<typeof spawnCli>[];

const path = (...parts: string[]) => join(root, ...parts);
const linesOf = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const arePortsFree = async () =>
  (await Promise.all(ports.map((port) => isFree(port)))).every(Boolean);

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'hps-cli-blind-'));
  const reserved = new Set<number>();
  [ports, commands] = [[], []];
  while (ports.length < 4) ports.push(await freePort(reserved));
});
afterEach(async () => {
  for (const { child } of commands) child.kill('SIGKILL');
  const results = await Promise.all(commands.map(({ ended }) => ended));
  rmSync(root, { recursive: true, force: true });
  for (const { stdout, stderr } of results) expect(stdout + stderr).not.toMatch(UNSAFE);
});

function start(...args: string[]) {
  const command = spawnCli(['blind', ...args], { cwd: root, home: path('home') });
  commands.push(command);
  return command;
}

async function ok(...args: string[]) {
  const result = await start(...args).ended;
  if (result.status !== 0)
    throw new Error(`${args.join(' ')} ended with ${result.status}: ${result.stderr}`);
  return result;
}

async function json(...args: string[]) {
  const { stdout, stderr } = await ok(...args, '--json');
  expect(stderr).toBe('');
  return linesOf(stdout);
}

async function fails(status: number, why: RegExp, ...args: string[]) {
  expect(await start(...args).ended).toMatchObject({ status, stderr: expect.stringMatching(why) });
}

async function startTrial() {
  const trial = start('trial', '--ports', ports.slice(0, 3).join(), '--json');
  const [line] = await trial.printed(/.*\n/);
  return { ...trial, brokers: JSON.parse(line).brokers };
}

function publishing(name: string, caption: string) {
  writeFileSync(path(name), `the bytes of ${name}`);
  return ['publish', 'pia', name, '--kind', 'file', '--topic', 'sport', '--caption', caption];
}

/** A broker's files/ is itself private, and holds only what is sealed or encrypted. */
function filesNotPrivate() {
  return ['blind', 'home']
    .flatMap((top) =>
      readdirSync(path(top), { recursive: true }).map((name) => path(top, String(name))),
    )
    .filter((file) => !/\/files\/[^/]+$/.test(file))
    .filter((file) => (statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o077);
}

test('a trial carries a story from applying to being revoked', async () => {
  const trial = await startTrial();
  const [filter, owner, caption] = [
    'goal OR "late \u202e\n#8 win"',
    `Daily ${TRICKS} Post`,
    `goal ${TRICKS}\n#9 ENDED`,
  ];
  await fails(1, /--charter/, 'apply', 'pia');
  await ok('apply', 'pia', ...CHARTER);
  await fails(
    1,
    /control character/,
    'subscribe',
    'desk',
    '--filter',
    `goal ${ESCAPES}`,
    ...CHARTER,
  );
  const [{ mailbox }] = await json('subscribe', 'desk', '--filter', filter, ...CHARTER);
  await fails(1, /not enrolled yet/, ...publishing('a.txt', caption));
  expect((await ok('read', 'desk')).stderr).toMatch(/The authority must approve it/);

  await fails(2, /add --yes/, 'authority', 'enrol', 'pia.request');
  await fails(1, /subscriber's request/, 'authority', 'enrol', 'desk.request', '--yes');
  await ok('authority', 'enrol', 'pia.request', '--yes');
  await fails(
    1,
    /control characters/,
    'authority',
    'approve',
    'desk.request',
    '--owner',
    ESCAPES,
    '--yes',
  );
  await fails(2, /control characters/, ...publishing('a.txt', ESCAPES));
  const approval = await ok('authority', 'approve', 'desk.request', '--owner', owner, '--yes');
  expect(approval.stderr).toMatch(/Filter +goal OR "late *\n +#8 win"/);
  expect((await ok('authority', 'mailboxes')).stdout).toMatch(/Daily .*title.* Post/);
  expect(await json('authority', 'mailboxes')).toMatchObject([{ mailbox, filter }]);
  expect(await json('authority', 'epoch')).toMatchObject([
    { epoch: 1, publishers: 1, mailboxes: 1 },
  ]);
  expect(await ok('authority', 'epoch', '--if-changed')).toMatchObject({
    stdout: '',
    stderr: expect.stringMatching(/Nothing has changed/),
  });

  await ok(...publishing('b.txt', 'rain'));
  const [{ id, created }] = await json(...publishing('a.txt', caption));
  expect(created).toBe(true);
  expect(await json(...publishing('a.txt', caption))).toMatchObject([{ id, created: false }]);
  const { stdout } = await ok('read', 'desk', '-o', 'in', '--follow', '--limit', '1');
  expect(stdout.match(/^#\d+ \S+/gm)).toEqual(['#1 APPROVED', `#2 ${id}`]);
  expect(readdirSync(path('in')).sort()).toEqual(['desk-2-a.txt', 'desk-2-a.txt.json']);
  expect(readFileSync(path('in', 'desk-2-a.txt'), 'utf8')).toBe('the bytes of a.txt');

  await ok('authority', 'revoke', mailbox);
  const follower = start('read', 'desk', '--follow');
  await ok('authority', 'epoch');
  await follower.printed(/#3 ENDED from epoch 2/);
  follower.child.kill('SIGINT');
  expect((await follower.ended).status).toBe(0);
  expect(await json('read', 'desk', '--restart', '-o', 'in')).toMatchObject([
    { type: 'epoch', position: 1, filter },
    { type: 'publication', position: 2, asset: { id } },
    { type: 'epoch', position: 3, filter: null },
  ]);
  expect(filesNotPrivate()).toEqual([]);

  rmSync(path('blind', 'evaluator', 'files'), { recursive: true });
  await fails(1, /lacks the file of entry 2.*--skip-lost/, 'read', 'desk', '--restart');
  expect((await ok('read', 'desk', '--skip-lost')).stdout).toMatch(/^#2 SKIPPED.*\n#3 ENDED/);

  trial.child.kill('SIGINT');
  expect(await trial.ended).toMatchObject({ status: 0, stderr: '' });
  expect(await arePortsFree()).toBe(true);
  await fails(3, /evaluator.*\n.*place is kept/, 'read', 'desk');
  await fails(3, /matcher.*\n.*not sent/, ...publishing('c.txt', 'goal'));
  await fails(3, /needs all three brokers/, 'authority', 'epoch');
  const { status, stderr } = await start('read', 'nobody', '--json').ended;
  expect([status, JSON.parse(stderr).code]).toEqual([1, 'not_found']);
});

describe("a trial's brokers", () => {
  test('end when it is killed, and when one of them is', async () => {
    const killed = await startTrial();
    killed.child.kill('SIGKILL');
    // They share its stderr, which stays open until the last has ended.
    await killed.ended;
    expect(await arePortsFree()).toBe(true);

    const trial = await startTrial();
    process.kill(trial.brokers[1].pid, 'SIGKILL');
    expect(await trial.ended).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/The unshuffler ended/),
    });
    expect(await arePortsFree()).toBe(true);

    // This is what a broker sees of a trial that is killed while the broker is still loading.
    const orphan = fork(CLI, ['blind', 'broker', 'run', 'blind/matcher'], {
      cwd: root,
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    orphan.disconnect();
    await until('the broker ends', () => orphan.exitCode !== null).finally(() =>
      orphan.kill('SIGKILL'),
    );
    expect(orphan.exitCode).toBe(0);
  });

  test('are left as they are by a second trial, which leaves none of its own', async () => {
    await startTrial();
    const charter = readFileSync(path(CHARTER[1]!), 'utf8');
    const overlapping = ports.slice(1).reverse().join();
    await fails(1, /is in use/, 'trial', '--ports', overlapping);
    expect(readFileSync(path(CHARTER[1]!), 'utf8')).toBe(charter);
    await fails(
      1,
      /port is in use[^]*did not start/,
      'trial',
      '--dir',
      'other',
      '--ports',
      overlapping,
    );
    expect(await isFree(ports[3]!)).toBe(true);
    await fails(
      2,
      /three different ports/,
      'trial',
      '--ports',
      [ports[3], ports[3], ports[3]].join(),
    );
  });
});

test('brokers that are set up one by one serve a follower through a restart and a move', async () => {
  const init = (role: string, port?: number) =>
    json('broker', 'init', role, `blind/${role}`, '--url', `http://127.0.0.1:${port}`);
  const cards = ROLES.map((role) => `blind/${role}/card.json`);
  async function run(role: string, ...args: string[]) {
    const broker = start('broker', 'run', `blind/${role}`, ...args);
    await broker.printed(/listens at/);
    return async (signal: NodeJS.Signals) => (
      broker.child.kill(signal),
      (await broker.ended).status
    );
  }

  const [[matcher]] = await Promise.all(ROLES.map((role, index) => init(role, ports[index])));
  await fails(1, /evaluator's/, 'authority', 'init', ...cards.slice(0, 2));
  const authority = await json('authority', 'init', ...cards);
  const [stopMatcher, , stopEvaluator] = await Promise.all(
    ROLES.map((role) => run(role, ...CHARTER)),
  );
  await ok('apply', 'pia', ...CHARTER);
  await ok('subscribe', 'desk', '--filter', 'goal', ...CHARTER);
  await ok('authority', 'enrol', 'pia.request', '--yes');
  await ok('authority', 'approve', 'desk.request', '--owner', 'Daily Post', '--yes');
  await ok('authority', 'epoch');

  const follower = start('read', 'desk', '--follow', '--json', '--limit', '2', '-o', 'in');
  await follower.printed(/"epoch":1/);
  await stopEvaluator!('SIGKILL');
  await ok(...publishing('a.txt', 'goal 1'));
  const down = await start('authority', 'status', '--json').ended;
  expect(down.status).toBe(3);
  expect(JSON.parse(down.stdout).brokers[2]).toMatchObject({
    epoch: null,
    fault: expect.stringMatching(/nothing is listening/),
  });
  await run('evaluator');
  await follower.printed(/goal 1/);

  expect(await stopMatcher!('SIGTERM')).toBe(0);
  expect(await init('matcher', ports[3])).toMatchObject([{ fingerprint: matcher.fingerprint }]);
  expect(await json('authority', 'init', ...cards)).toEqual(authority);
  await run('matcher', ...CHARTER);
  await fails(3, /nothing is listening/, ...publishing('b.txt', 'goal 2'));
  await ok(...publishing('b.txt', 'goal 2'), ...CHARTER);
  await ok(...publishing('c.txt', 'rain'));

  const { status, stdout, stderr } = await follower.ended;
  expect(status).toBe(0);
  expect(linesOf(stdout).map(({ type, asset }) => asset?.caption ?? type)).toEqual([
    'epoch',
    'goal 1',
    'goal 2',
  ]);
  expect(linesOf(stderr)[0]).toMatchObject({ event: 'outage' });
  expect(await json('authority', 'status')).toMatchObject([
    { latest: { epoch: 1 }, hasChanges: false },
  ]);
  expect(filesNotPrivate()).toEqual([]);
});

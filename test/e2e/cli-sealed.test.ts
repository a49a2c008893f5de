import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { useDesk } from '../support/cli-desk';
import { deadUrl } from '../support/mock-gateway';
import { xmpPacket } from '../support/photo-files';
import { spawnCli } from '../support/serve';

type Person = Awaited<ReturnType<typeof desk.account>>;

const desk = useDesk();
const running: ReturnType<typeof spawnCli>[] = [];
let pia: Person, ann: Person;
let feed: string;
let asset: string;

beforeAll(async () => {
  [pia, ann] = await Promise.all([desk.account('photographer'), desk.account('customer')]);
  feed = `${pia.name}/scoops`;
});
afterEach(async () => {
  for (const { child, ended } of running.splice(0)) {
    child.kill('SIGKILL');
    await ended;
  }
});

function start(person: Person, ...args: string[]) {
  const command = spawnCli(['sealed', ...args], person.options());
  running.push(command);
  return command;
}

async function said(person: Person, ...args: string[]): Promise<string> {
  const result = await person.run(['sealed', ...args]);
  expect(result).toMatchObject({ status: 0 });
  return result.stdout;
}

async function publish(caption: string, ...flags: string[]) {
  const path = await desk.picture();
  const listing = ['--topic', 'sport', '--caption', caption, ...flags];
  const published = await pia.json(['sealed', 'publish', 'scoops', path, ...listing]);
  return { ...published, bytes: readFileSync(path) };
}

// Each test goes on from the one before.
test('a feed is opened, joined and granted', async () => {
  expect(await said(pia, 'open', 'scoops')).toContain(`${feed} is open, in mode srv.`);
  expect(await ann.lines(['sealed', 'feeds'])).toMatchObject([{ name: 'scoops', mode: 'srv' }]);
  expect(await said(ann, 'join', feed, '--filter', 'goal')).toMatch(/Status +asked/);
  expect(await said(pia, 'members', 'scoops')).toMatch(new RegExp(`${ann.name} +asked +goal`));
  expect(await pia.run(['sealed', 'grant', 'scoops', ann.name])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect(await said(pia, 'grant', 'scoops', ann.name, '--yes')).toBe(
    `${ann.name} may read ${feed}: goal.\n`,
  );
});

test('a follower saves what matches as it comes, until Ctrl-C', async () => {
  const follower = start(ann, 'read', feed, '--follow', '--json', '-o', 'live');
  await follower.printed(/"granted"/);
  expect(await publish('Half time')).toMatchObject({ created: true, filters: 0 });
  const goal = await publish('A goal');
  asset = goal.asset.id;
  await follower.printed(/"publication".*\n/);
  follower.child.kill('SIGINT');
  const { status, stdout } = await follower.ended;
  expect(status).toBe(0);
  const [answer, saved, ...rest] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([answer.outcome, saved.asset, rest]).toEqual(['granted', goal.asset, []]);
  expect(readFileSync(desk.path(saved.path)).equals(goal.bytes)).toBe(true);
});

test('an approved edit comes as a new version', async () => {
  await said(ann, 'edits', 'ask', feed, asset);
  await said(pia, 'edits', 'grant', 'scoops', asset, ann.name);
  await said(ann, 'edits', 'propose', feed, asset, '--caption', 'A late winner');
  expect(await said(pia, 'edits', 'approve', 'scoops', asset, ann.name, '--yes')).toContain(
    'Proposal 1 is approved.',
  );
  expect(await said(ann, 'read', feed, '-o', 'live')).toMatch(
    new RegExp(`${asset} +A late winner\n +CORRECTED, version 2 · edited by ${ann.name}`),
  );
});

test('with no market, a member reads from the publisher', async () => {
  const goal = await publish('Another goal', '--offline');
  const server = start(pia, 'serve', 'scoops', '--port', '0', '--json');
  const { url } = JSON.parse((await server.printed(/.+\n/))[0]);
  const args = ['sealed', 'read', feed, '--source', url, '-o', 'direct'];
  const [saved] = await ann.lines([...args, '--gateway', await deadUrl()]);
  expect(readFileSync(desk.path(saved.path)).equals(goal.bytes)).toBe(true);
  expect(readdirSync(desk.path('direct'))).toHaveLength(2);
  server.child.kill('SIGINT');
  expect((await server.ended).status).toBe(0);
  expect(await pia.json(['sealed', 'send', 'scoops'])).toEqual({ sent: 1 });
});

test("a bad sidecar holds its file back, and --json keeps a sidecar's warnings", async () => {
  const files = {
    'a.txt': 'A',
    'a.xmp': 'junk',
    'b.txt': 'B',
    'b.xmp': xmpPacket('', `photoshop:Headline="${'long '.repeat(1000)}"`),
  };
  mkdirSync(desk.path('notes'));
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(desk.path(`notes/${name}`), content);
  }
  const flags = ['--topic', 'sport', '--kind', 'file', '--json'];
  const result = await pia.run(['sealed', 'publish', 'scoops', 'notes', ...flags]);
  const lines = (text: string) =>
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  expect(result.status).toBe(1);
  expect(lines(result.stdout)).toMatchObject([{ file: 'notes/b.txt', created: true }]);
  expect(lines(result.stderr)).toMatchObject([
    { file: 'notes/a.txt', code: 'invalid_input' },
    { file: 'notes/b.txt', warning: expect.stringMatching(/^b\.xmp: The title .* was cut/) },
  ]);
});

test('an outage offers --offline to the commands that take it', async () => {
  const gateway = ['--gateway', await deadUrl()];
  const commands: [string[], boolean][] = [
    [['publish', 'scoops', await desk.picture(), '--topic', 'sport'], true],
    [['correct', 'scoops', asset, '--caption', 'An early winner'], true],
    [['members', 'scoops'], true],
    [['grant', 'scoops', ann.name, '--yes'], true],
    [['revoke', 'scoops', ann.name], true],
    [['send', 'scoops'], false],
  ];
  for (const [args, isOffered] of commands) {
    const { status, stderr } = await pia.run(['sealed', ...args, ...gateway]);
    expect([args[0], status, stderr.includes('add --offline')]).toEqual([args[0], 3, isOffered]);
  }
});

test('mistakes are explained', async () => {
  const mistakes: [Person, string[], RegExp][] = [
    [ann, ['join', feed, '--filter', 'goal AND ('], /The filter has a mistake at position 11/],
    [ann, ['join', feed, '--filter', 'topic = sprot'], /There is no topic "sprot"/],
    [ann, ['join', feed, '--to', 'next week'], /The end date must be a time/],
    [ann, ['join', feed, '--to', '2020-01-01'], /leave no time to read in/],
    [ann, ['join', `${pia.name}/scops`], /There is no sealed feed .*scops/],
    [ann, ['read', 'scoops'], /PUBLISHER\/NAME/],
    [ann, ['read', feed, '--source', 'absent.pack'], /absent\.pack: there is no such file/],
    [ann, ['read', feed, '--source', 'live'], /live is not a file/],
    [pia, ['grant', 'scoops', 'nobody', '--yes'], /nobody has not asked to join/],
  ];
  for (const [person, args, message] of mistakes) {
    expect(await person.run(['sealed', ...args])).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  }
});

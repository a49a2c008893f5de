import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { useDesk } from '../support/cli-desk';
import {
  type Answer,
  closeMocks,
  deadUrl,
  listen,
  mockGateway,
  problem,
} from '../support/mock-gateway';
import { spawnCli } from '../support/serve';

const desk = useDesk();
const OFFER = ['--topic', 'sport', '--editorial', '50', '--exclusive', '900'];
const ID = 'a'.repeat(20);
afterEach(closeMocks);

/** Passes everything to the real gateway, but replaces its replies on paths that match. */
async function badLink(paths: RegExp, instead: Answer = (response) => response.destroy()) {
  const { url } = await listen(async (response, request) => {
    const { headers } = request;
    const post = request.body.length > 0 ? { method: 'POST', body: request.body } : {};
    const reply = await fetch(desk.serve().url + request.url, { headers, ...post });
    const body = Buffer.from(await reply.arrayBuffer());
    if (paths.test(request.url)) instead(response, request);
    else response.writeHead(reply.status).end(body);
  });
  return ['--gateway', url];
}

async function published() {
  const pia = await desk.account('photographer');
  return { pia, id: (await pia.json(['publish', await desk.picture(), ...OFFER])).id };
}

test.each([
  [['fly'], 'unknown command'],
  [['publish', 'x.jpg', '--topic', 'sport'], 'at least one price'],
  [
    ['publish', 'x.jpg', '--topic', 'sport', '--editorial', '12.50'],
    '--editorial "12.50" must be a whole',
  ],
  [['publish', 'x.jpg', '--topic', 'sport', '--editorial', '0'], 'from 1 to'],
  [['publish', 'x.jpg', ...OFFER, '--commercial', '-5'], '--commercial "-5"'],
  [['publish', 'x.jpg', ...OFFER, '--embargo', '2027-01-31T18:00'], 'with its zone'],
  [['admin', 'mint', 'cal', '1,000', '--reference', 'r'], 'AMOUNT "1,000"'],
  [['buy', ID], 'Choose a --licence'],
  [['buy', ID, '--licence', 'editorial', '--max-price', '5O'], '--max-price "5O"'],
  [['register', 'eve', '--role', 'admin'], 'nobody can register as an admin'],
  [['login', 'eve'], '--password-stdin'],
  [['wallet', '--gateway', 'nowhere'], 'A gateway is a URL'],
])('%j is wrong usage, and sends nothing', async (args, message) => {
  const gateway = await mockGateway([problem('internal')]);
  const result = await desk.admin().run(args, { env: { HYPERPUBSUB_GATEWAY: gateway.url } });
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(gateway.received).toEqual([]);
});

test('with no gateway the status is 3, and a second gateway is tried', async () => {
  const dead = await deadUrl();
  const mint = ['admin', 'mint', 'cal', '5', '--reference', 'r'];
  expect((await desk.admin().run([...mint, '--gateway', dead])).status).toBe(3);
  const both = await desk.admin().run(['whoami', '--gateway', `${dead},${desk.serve().url}`]);
  expect(both.status).toBe(0);
});

test.each(['unavailable', 'internal'] as const)(
  'a gateway that answers %s is not said to be out of reach',
  async (code) => {
    const { url } = await listen(problem(code));
    const wallet = (gateways: string) => desk.admin().run(['wallet', '--gateway', gateways]);

    const [answered, mixed] = await Promise.all([wallet(url), wallet(`${url},${await deadUrl()}`)]);

    expect(answered).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('No gateway could serve this'),
    });
    expect(answered.stderr).not.toContain('Check that it is running');
    expect(mixed.stderr).toContain('Check that it is running');
  },
);

describe('after status 4, the same command', () => {
  test('gets the receipt of an exclusive and charges once', async () => {
    const [{ id }, cal] = [await published(), await desk.account('customer', 2000)];
    const buy = ['buy', id, '--licence', 'exclusive', '--yes'];

    expect((await cal.run([...buy, ...(await badLink(/requests/))])).status).toBe(4);
    expect((await cal.run([...buy, '--gateway', await deadUrl()])).status).toBe(4);
    expect(await cal.run(buy.slice(0, -1))).toMatchObject({
      status: 4,
      stderr: expect.stringContaining('may already have been charged'),
    });
    const again = await cal.run(buy);

    expect(again).toMatchObject({ status: 0, stdout: expect.stringContaining('Bought') });
    expect(await cal.balance()).toBe(1100);
  });

  test.each([
    ['key', []],
    ['password', ['--password-stdin']],
  ])('completes a registration by %s with the key that was registered', async (name, flags) => {
    const register = ['register', name, '--role', 'customer', ...flags];
    const [person, input] = [desk.person(name), { stdin: 'correct horse' }];

    const lost = await person.run([...register, ...(await badLink(/requests|accounts/))], input);
    expect(lost.status).toBe(4);
    await person.json(register, input);

    expect((await person.json(['whoami'])).account.name).toBe(name);
  });

  test('prints the token of the one key that was created', async () => {
    const cal = await desk.account('customer');
    const create = ['keys', 'create', 'robot', '--scope', 'read'];

    expect((await cal.run([...create, ...(await badLink(/requests/))])).status).toBe(4);
    const { token, id } = await cal.json(create);

    expect((await cal.json(['whoami'], { env: { HYPERPUBSUB_TOKEN: token } })).key.id).toBe(id);
    expect(await cal.lines(['keys'])).toHaveLength(2);
  });

  test('asks for one payout', async () => {
    const cal = await desk.account('customer', 100);

    expect((await cal.run(['payout', '30', ...(await badLink(/requests/))])).status).toBe(4);
    await cal.json(['payout', '30']);

    expect(await cal.json(['wallet'])).toMatchObject({ balance: 70, onHold: 30 });
  });

  test('prints the token that a reset left as the only way in', async () => {
    const [{ name }, admin] = [await desk.account('customer'), desk.admin()];
    const reset = ['admin', 'reset', name, '--yes'];

    expect((await admin.run([...reset, ...(await badLink(/requests/))])).status).toBe(4);
    const { token } = await admin.json(reset);

    const keys = await admin.lines(['keys'], { env: { HYPERPUBSUB_TOKEN: token } });
    expect(keys.map((key) => key.revokedAt === null).sort()).toEqual([false, true]);
  });

  test('does not approve a proposal that came meanwhile', async () => {
    const [{ pia, id }, cal] = [await published(), await desk.account('customer')];
    const edit = (await cal.json(['edits', 'ask', id])).id;
    await pia.json(['edits', 'grant', edit]);
    await cal.json(['edits', 'propose', edit, '--caption', 'Read']);
    const approve = ['edits', 'approve', edit, '--yes'];

    expect((await pia.run([...approve, ...(await badLink(/requests/))])).status).toBe(4);
    await cal.json(['edits', 'propose', edit, '--caption', 'Unread']);
    await pia.json(approve);

    expect((await cal.json(['show', id])).caption).toBe('Read');
  });

  test('says that a correction was made, and has been overtaken, though its file is gone', async () => {
    const { pia, id } = await published();
    const file = await desk.picture();
    const correct = ['correct', id, '--editorial', '40', '--file', file];
    expect((await pia.run([...correct, ...(await badLink(/requests$/))])).status).toBe(4);
    await pia.json(['correct', id, '--editorial', '60']);
    rmSync(file);

    expect(await pia.run(correct)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/done as version 2.*is at version 3/),
    });
  });

  test('sets the fee even if it has been changed meanwhile', async () => {
    const admin = desk.admin();
    expect((await admin.run(['admin', 'fee', '0', ...(await badLink(/requests/))])).status).toBe(4);
    await admin.json(['admin', 'fee', '300']);
    await admin.json(['admin', 'fee', '0']);
    expect((await admin.json(['admin', 'fee'])).feeBasisPoints).toBe(0);
  });

  test('publishes once; and 4 outranks the 1 of a missing file', async () => {
    const pia = await desk.account('photographer');
    const publish = ['publish', await desk.picture(), ...OFFER];

    expect(
      (await pia.run([...publish, 'missing.jpg', ...(await badLink(/requests/))])).status,
    ).toBe(4);
    expect((await pia.run([...publish, '--gateway', await deadUrl()])).status).toBe(4);
    const { id } = await pia.json(publish);

    expect(await pia.lines(['search', '--photographer', pia.name])).toMatchObject([{ id }]);
  });
});

test('a purchase whose download is damaged says that the licence stands', async () => {
  const [{ id }, cal] = [await published(), await desk.account('customer', 50)];
  const link = await badLink(/original/, (response) => response.end('junk'));

  const result = await cal.run([
    'buy',
    id,
    '--licence',
    'editorial',
    '-y',
    '-o',
    'bad.jpg',
    ...link,
  ]);

  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('licence is yours') });
  expect(existsSync(desk.path('bad.jpg'))).toBe(false);
});

test('Ctrl-C during a download leaves no partial file', async () => {
  const { pia, id } = await published();
  const folder = desk.path('partial');
  mkdirSync(folder);
  const link = await badLink(/original/, (response) => response.write('start'));
  const download = spawnCli(['download', id, '-o', folder, ...link], pia.options());

  while (readdirSync(folder).length === 0 && download.child.exitCode === null) {
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  download.child.kill('SIGINT');

  expect((await download.ended).status).toBe(130);
  expect(readdirSync(folder)).toEqual([]);
});

test('a reader that leaves early is no error', async () => {
  const topics = spawnCli(['topics'], desk.admin().options());
  topics.child.stdout.destroy();
  expect(await topics.ended).toMatchObject({ status: 0, stderr: '' });
});

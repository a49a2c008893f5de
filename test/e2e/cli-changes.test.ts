import { readFileSync, writeFileSync } from 'node:fs';
import { useDesk } from '../support/cli-desk';

const desk = useDesk();
type Person = ReturnType<typeof desk.person>;

let pia: Person;
let cal: Person;
beforeAll(async () => {
  [pia, cal] = await Promise.all([desk.account('photographer'), desk.account('customer', 1000)]);
  await desk.admin().json(['admin', 'fee', '10%']);
});

async function publish(...flags: string[]) {
  const offer = ['--topic', 'sport', '--editorial', '50', '--caption', 'Berg scores'];
  return pia.json(['publish', await desk.picture(), ...offer, ...flags]);
}

const buy = (who: Person, id: string) => who.json(['buy', id, '--licence', 'editorial', '--yes']);

async function refusal(who: Person, args: string[]) {
  const { status, stderr } = await who.run([...args, '--json']);
  return [status, JSON.parse(stderr).code];
}

describe('correct', () => {
  test('sets and clears fields, and makes no version for nothing', async () => {
    const { id } = await publish(
      ...['--title', 'Goal', '--credit', 'Agency', '--keywords', 'a,b', '--exclusive', '900'],
    );
    const args = [
      ...['correct', id, '--caption', ' Borg scores ', '--title', '', '--topic', 'Human,sport'],
      ...['--clear', 'credit,keywords', '--clear', 'exclusive', '--commercial', '200'],
      ...['--embargo', '2999-01-31T18:00+01:00', '--reason', 'Wrong name'],
    ];

    const { stdout } = await pia.run(args);

    expect(stdout).toMatch(/Caption +Borg scores\n +was +Berg scores/);
    expect(await cal.json(['show', id])).toMatchObject({
      version: 2,
      caption: 'Borg scores',
      title: null,
      credit: null,
      keywords: [],
      topics: ['human', 'sport'],
      prices: { editorial: 50, commercial: 200, exclusive: null },
      embargo: '2999-01-31T17:00:00.000Z',
      reason: 'Wrong name',
    });
    expect((await pia.run(args)).stdout).toContain('stays at version 2');
  });

  test('replaces the file, and a licence covers both versions', async () => {
    const { id, sha256 } = await publish();
    await buy(cal, id);
    const retouched = await desk.picture('retouched.jpg');

    const after = await pia.json(['correct', id, '--file', 'retouched.jpg']);

    expect(after).toMatchObject({ version: 2, fileName: 'retouched.jpg', caption: 'Berg scores' });
    await cal.json(['download', id, '--version', '2', '--original', '-o', 'new.jpg']);
    expect(readFileSync(desk.path('new.jpg')).equals(readFileSync(retouched))).toBe(true);
    const first = await cal.json(['download', id, '--version', '1', '--original', '-o', 'old.jpg']);
    expect(first.sha256).toBe(sha256);
  });

  test.each([
    [['--reason', 'only a reason'], 'Say what is to change'],
    [['--embargo', ''], 'with its zone'],
    [['--editorial', '12.50'], 'whole number'],
    [['--clear', 'topics'], 'cannot remove'],
    [['--clear', 'usage-terms', '--usage-terms', 'x'], 'not both'],
  ])('%j is wrong usage', async (flags, advice) => {
    const result = await pia.run(['correct', 'a'.repeat(20), ...flags]);
    expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(advice) });
  });
});

test('an embargo shows in licences, the receipt and a download, as it now stands', async () => {
  const { id } = await publish('--embargo', '2999-01-31T18:00Z');
  const receipt = await buy(cal, id);
  expect((await cal.run(['licences'])).stdout).toContain('EMBARGOED until 2999-01-31 18:00 UTC');

  await pia.json(['correct', id, '--embargo', '2999-02-02T06:00Z']);

  for (const args of [
    ['receipt', receipt.id],
    ['download', id, '--version', '1', '-o', 'embargoed.jpg'],
  ]) {
    expect((await cal.run(args)).stdout).toMatch(/EMBARGO +not for use before 2999-02-02 06:00/);
  }
});

test('a withdrawal ends sales and leaves licences standing', async () => {
  const { id } = await publish('--commercial', '60');
  const receipt = await buy(cal, id);

  expect((await pia.json(['withdraw', id])).status).toBe('withdrawn');

  const order = ['buy', id, '--licence', 'commercial', '--yes'];
  expect(await refusal(cal, order)).toEqual([1, 'asset_withdrawn']);
  expect((await cal.json(['receipt', receipt.id])).status).toBe('active');
});

describe('kill', () => {
  test('says what it costs, then tells and refunds the buyer', async () => {
    const [{ id }, dan] = await Promise.all([publish(), desk.account('customer', 80)]);
    const receipt = await buy(dan, id);
    await pia.json(['correct', id, '--caption', 'Borg \u202escores']);
    const kill = ['kill', id, '--reason', 'Staged'];

    expect((await dan.run(kill)).status).toBe(1);
    expect((await dan.json(['show', id])).status).toBe('available');

    const scripted = await pia.run(kill);
    expect(scripted.status).toBe(0);
    expect(scripted.stderr).toMatch(/1 licence, 50 coins\n +45 coins from/);
    expect((await dan.json(['show', id])).status).toBe('killed');

    const { stdout } = await dan.run(['notices']);
    expect(stdout).toMatch(/CORRECTED.*Borg scores\n +was +Berg scores.*KILLED.*Staged/s);
    expect(stdout.endsWith(`KILLED, DO NOT USE: ${id}\n`)).toBe(true);
    const [first, second] = await dan.lines(['notices']);
    expect(await dan.lines(['notices', '--after', String(first.cursor)])).toEqual([second]);
    expect(await dan.balance()).toBe(80);
    expect((await dan.run(['receipt', receipt.id])).stdout).toContain('KILLED and refunded');
    expect(await refusal(dan, ['download', id, '-o', 'killed.jpg'])).toEqual([1, 'asset_killed']);
  });

  test("by an admin takes down anyone's asset", async () => {
    const { id } = await publish();
    await buy(cal, id);
    const result = await desk.admin().run(['kill', id, '--reason', 'Stolen', '--yes']);
    expect(result).toMatchObject({ status: 0, stderr: expect.stringContaining('1 licence') });
    expect(await cal.json(['show', id])).toMatchObject({ status: 'killed', editedBy: 'admin' });
  });

  test('works with a key that may only publish', async () => {
    const { id } = await publish();
    const { token } = await pia.json(['keys', 'create', 'camera', '--scope', 'publish']);
    writeFileSync(desk.path('camera.token'), token);
    const kill = ['kill', id, '--reason', 'Blurred', '--yes', '--token-file', 'camera.token'];
    expect((await pia.run(kill)).status).toBe(0);
    expect((await pia.json(['show', id])).status).toBe('killed');
  });
});

test("a customer's caption becomes a version only when the photographer approves that one", async () => {
  const { id: asset } = await publish();
  await buy(cal, asset);
  const { id } = await cal.json(['edits', 'ask', asset, '--note', 'A name is wrong']);
  const propose = (caption: string) => ['edits', 'propose', id, '--caption', caption];

  expect((await pia.run(['edits'])).stdout).toMatch(/asked +A name is wrong/);
  expect((await pia.json(['edits', 'decline', id])).status).toBe('declined');
  expect(await refusal(cal, propose('Too soon'))).toEqual([1, 'edit_right_required']);
  await pia.json(['edits', 'grant', id]);
  await cal.json(propose('Burg scores'));
  expect((await pia.json(['edits', 'reject', id])).proposal.status).toBe('rejected');
  await cal.json(propose('Borg scores'));

  const approve = ['edits', 'approve', id];
  const unasked = await pia.run(approve);
  expect(unasked.status).toBe(2);
  expect(unasked.stderr).toMatch(/Old caption +Berg scores\nNew caption +Borg scores/);
  const stale = [...approve, '--yes', '--proposal', '1'];
  expect(await refusal(pia, stale)).toEqual([1, 'version_changed']);
  expect((await cal.json(['show', asset])).version).toBe(1);

  await pia.json([...approve, '--yes', '--proposal', '2']);

  expect(await cal.json(['show', asset])).toMatchObject({
    version: 2,
    caption: 'Borg scores',
    editedBy: cal.name,
  });
  expect((await cal.run(['edits', 'show', id])).stdout).toContain('2, approved');
}, 120_000);

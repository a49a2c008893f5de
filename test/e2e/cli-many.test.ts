import { useDesk } from '../support/cli-desk';

const desk = useDesk();
const EVENT = ['--in-event', 'cup FINAL'];

test('an event is corrected, withdrawn and killed together, after a look at the plan', async () => {
  const [pia, sam, cal] = [
    await desk.account('photographer'),
    await desk.account('photographer'),
    await desk.account('customer', 50),
  ];
  const publish = async (by: typeof pia, event: string, caption: string) =>
    by.json([
      'publish',
      await desk.picture(),
      '--topic',
      'sport',
      '--editorial',
      '50',
      '--event',
      event,
      '--caption',
      caption,
    ]);
  const ours = [
    await publish(pia, 'Cup final', 'Berg scores'),
    await publish(pia, 'Cup final', 'Fans in Bergen'),
  ];
  const others = [
    await publish(pia, 'Training', 'Berg rests'),
    await publish(sam, 'Cup final', 'Berg waves'),
  ];
  await cal.json(['buy', ours[0].id, '--licence', 'editorial', '--yes']);
  const rename = ['correct', ...EVENT, '--replace', 'Berg', '--with', 'Anna Berg'];

  const unasked = await pia.run(rename);
  expect(unasked).toMatchObject({ status: 2, stdout: '' });
  expect(unasked.stderr).toMatch(/Caption +Anna Berg scores\n +was +Berg scores[^]*add --yes/);
  expect(await pia.lines([...rename, '--editorial', '30', '--yes'])).toMatchObject([
    { id: ours[0].id, version: 2, caption: 'Anna Berg scores', prices: { editorial: 30 } },
    { id: ours[1].id, version: 2, caption: 'Fans in Bergen', prices: { editorial: 30 } },
  ]);
  expect(await pia.run(rename)).toMatchObject({
    status: 0,
    stderr: 'Nothing to correct in 2 assets.\n',
  });

  const mixed = await pia.run(['withdraw', ours[1].id, others[1].id, '--yes']);
  expect(mixed).toMatchObject({ status: 1, stderr: expect.stringContaining('Nothing was done') });
  const partly = await pia.run(['correct', ...EVENT, '--clear', 'editorial', '--yes']);
  expect(partly).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('0 assets corrected, 2 refused'),
  });
  expect(await pia.lines(['withdraw', ...ours.map(({ id }) => id), '--yes'])).toHaveLength(2);

  const kill = ['kill', ...EVENT, '--reason', 'Staged', '--yes'];
  expect((await pia.run(kill)).stderr).toMatch(
    /1 licence so far will be refunded, 50 coins[^]*2 assets killed/,
  );
  expect(await pia.run(kill)).toMatchObject({ status: 0, stdout: '' });
  expect(await cal.balance()).toBe(50);
  expect(await cal.lines(['search', 'Berg'])).toMatchObject(
    others.toReversed().map(({ id }) => ({ id, version: 1 })),
  );
  expect(await cal.lines(['feed', '--event', 'training'])).toMatchObject([
    { asset: { id: others[0].id } },
  ]);

  expect((await pia.run(['withdraw', '--in-event', 'Cup'])).stderr).toContain('No asset of yours');
  expect((await pia.run(['withdraw'])).status).toBe(2);
  expect(
    await desk.admin().lines(['withdraw', ...EVENT, '--reason', 'Disputed', '--yes']),
  ).toMatchObject([{ id: others[1].id, withdrawnBy: 'admin' }]);

  const renaming = [
    'correct',
    '--in-event',
    'Training',
    '--replace',
    'Training',
    '--with',
    'Drill',
  ];
  expect(await pia.lines([...renaming, '--yes'])).toMatchObject([{ event: 'Drill' }]);
  expect(await pia.lines([...renaming, '--yes'])).toEqual([]);
});

test("camera logins and editors' limits are managed from the command", async () => {
  const pia = await desk.account('photographer');
  await pia.json(['defaults', '--topic', 'sport', '--editorial', '5']);
  const added = await pia.run(['cameras', 'add', 'Z9', '--event', 'Cup']);
  expect(added.stdout).toMatch(/takes no SFTP[^]*Password +[a-z]{14}\n[^]*editorial 5/);
  const [{ username }] = await pia.lines(['cameras']);
  await pia.json(['cameras', 'revoke', username]);
  expect(await pia.lines(['cameras'])).toEqual([]);

  const cal = await desk.account('customer', 50);
  const { token } = await cal.json([
    'keys',
    'create',
    'junior',
    '--scope',
    'read,buy',
    '--monthly-limit',
    '7',
  ]);
  const junior = desk.person('junior', { HYPERPUBSUB_TOKEN: token });
  const buy = async () => {
    const { id } = await pia.json(['publish', await desk.picture()]);
    return junior.run(['buy', id, '--licence', 'editorial', '--yes']);
  };
  expect((await buy()).status).toBe(0);
  expect(await buy()).toMatchObject({ status: 1, stderr: expect.stringContaining('leaves 2') });
  expect((await cal.run(['keys', 'spending'])).stdout).toMatch(/junior +5 +2 +7/);
});

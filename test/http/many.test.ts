import { manySuite } from '../support/many-suite';
import { success } from '../support/http';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();

manySuite(() => market, 500);

test('events are listed by their newest picture, whatever their spelling', async () => {
  const [pia, sam] = [await market.register('photographer'), await market.register('photographer')];
  const publish = (by: typeof pia, event?: string) => market.publish(by, { event });
  const [, , moved, gone] = [
    await publish(pia, 'Cup final'),
    await publish(pia, 'Regatta'),
    await publish(pia, 'Typo'),
    await publish(pia, 'Called off'),
    await publish(sam, 'CUP-FINAL'),
    await publish(sam),
  ];
  const changes = [
    { action: 'correct', asset: moved.id, event: 'Regatta' },
    { action: 'withdraw', asset: gone.id },
  ];
  await success(market.post(pia, '/v1/changes', { changes }));

  const first = await market.read(pia, '/v1/events?limit=1');
  expect(first).toMatchObject({ items: [{ name: 'CUP-FINAL', pictures: 2 }], more: true });
  const rest = await market.read(pia, `/v1/events?after=${first.cursor}`);
  expect(rest).toMatchObject({
    items: [{ name: 'Regatta', pictures: 2, latest: [{ id: moved.id }, {}] }],
    more: false,
  });
  expect((await market.read(pia, `/v1/events?photographer=${pia.account}`)).items).toMatchObject([
    { name: 'Regatta', pictures: 2 },
    { name: 'Cup final', pictures: 1 },
  ]);
});

test('the owner sees what each editor has spent, and an editor what is left', async () => {
  const [pia, cal] = [await market.register('photographer'), await market.customerWith(500)];
  const grant = (by: { token: string }, label: string, monthlyLimit?: number) =>
    success(market.post(by, '/v1/keys', { label, scopes: ['read', 'buy', 'keys'], monthlyLimit }));
  const junior = await grant(cal, 'junior', 120);
  const intern = await grant(junior, 'intern');
  await grant(cal, 'idle');
  const buy = async (by: { token: string }, editorial: number) =>
    market.order(by, await market.publish(pia, { editorial }));
  await success(buy(junior, 60));
  await success(buy(intern, 50));
  await success(buy(cal, 70));
  expectRefusal(await buy(intern, 11), 'monthly_limit', /leaves 10/);

  expect(await market.read(intern, '/v1/wallet')).toMatchObject({
    balance: 320,
    leftThisMonth: 10,
  });
  expect((await market.read(cal, '/v1/spending')).items).toMatchObject([
    { key: { label: 'test' }, spent: 70, left: null },
    { key: { label: 'junior', monthlyLimit: 120 }, spent: 60, left: 10 },
    { key: { label: 'intern', sharedLimits: [{ key: junior.id }] }, spent: 50, left: 10 },
  ]);
  const other = (await market.read(cal, '/v1/spending?month=2020-12')).items;
  expect(other).toMatchObject(Array(2).fill({ spent: 0, left: 120 }));
});

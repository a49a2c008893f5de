import { versionFloors } from '../../chaincode/trades/tables';
import { RefusalError } from '../../protocol/refusals';
import { orderFor, TestMarket } from '../../test/conformance/market';
import { freshEmbedded } from '../../test/support/fresh-embedded';
import { Notices } from './notices';

let market: TestMarket;
beforeAll(async () => {
  market = new TestMarket(await freshEmbedded(true));
  await market.init();
});
afterAll(() => market.fresh.close());

test('no cursor passes a change until no order can miss it, even if its gateway died', async () => {
  const { seller, customer, asset } = await market.shop(10);
  await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
  const correction = { asset: asset.id, changes: { caption: 'New' }, file: null, reason: null };
  await market.act(seller, 'asset.correct', correction);

  const step = jest.fn(async (item) => (await market.settle('trades', [item]), null as never));
  const source = new Notices(market.reader, { step }).source(customer.name);
  step.mockRejectedValueOnce(new RefusalError('outcome_unknown', 'No word'));
  await expect(source.page(0, 10)).rejects.toMatchObject({ code: 'unavailable' });

  const told = { items: [{ type: 'corrected', cursor: 2 }], cursor: 2 };
  expect(await source.page(0, 10)).toMatchObject(told);
  expect(await market.reader.get(versionFloors.at(asset.id))).toBe(2);
  expect(await source.page(0, 10)).toMatchObject(told);
  expect(step).toHaveBeenCalledTimes(2);
});

import { orderFor, publication, type TestMarket } from '../conformance/market';

/** Runs `work` while new accounts, mints, assets and orders keep arriving on all four channels. */
export async function whileBusy<T>(market: TestMarket, work: (round: () => number) => Promise<T>) {
  let rounds = 0;
  let isDone = false;
  const trading = (async () => {
    const { seller, customer } = await market.shop(0);
    for (; !isDone; rounds++) {
      const [asset] = await market.publish(seller, publication());
      await market.fund(customer, 10);
      const desk = await market.addKey(customer, ['buy']);
      await market.act(desk, 'order.place', orderFor(asset, 'editorial'));
      await market.act(seller, 'payout.request', { amount: 1 }).catch(() => undefined);
    }
  })();
  try {
    return await Promise.race([work(() => rounds), trading as Promise<never>]);
  } finally {
    isDone = true;
    await trading;
  }
}

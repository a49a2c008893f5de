import type { Asset, Client, Licence } from '../../../client';
import type { Accounts } from './accounts';

const FEE_BASIS_POINTS = 1000;
const EMBARGO_MS = 2 * 24 * 60 * 60 * 1000;

const RESTRICTIONS = {
  instructions: 'Do not crop or alter. Not for front pages.',
  usageTerms: 'One use in print or online. No archiving or resale.',
};

async function buy(
  customer: Client,
  { id }: Asset,
  licence: Licence,
  reference: string,
): Promise<void> {
  await customer.buy(await customer.offers(id), licence, { reference });
}

/** Gives every view something to show. With only a few pictures, some examples are left out. */
export async function trade(accounts: Accounts, assets: Asset[]): Promise<void> {
  const { admin, daily, weekly } = accounts;
  await admin.setFee(FEE_BASIS_POINTS);
  await admin.mint({ account: daily.name, amount: 5000, reference: 'BANK-0001' });
  await admin.mint({ account: weekly.name, amount: 8000, reference: 'BANK-0002' });
  await daily.subscriptions.create('sport', { topics: ['sport'], after: 0 });
  await daily.subscriptions.create('outdoors', {
    topics: ['nature', 'weather', 'animal'],
    filter: 'editorial < 100',
    after: 0,
  });

  const pias = assets.filter(({ photographer }) => photographer === accounts.pia.name);
  const others = assets.filter((asset) => !pias.includes(asset));
  for (const asset of [...pias.slice(0, 3), ...others.slice(0, 2)])
    await buy(daily, asset, 'editorial', 'Weekend edition');
  for (const asset of [...pias.slice(0, 2), ...pias.slice(5, 8), ...others.slice(2, 3)])
    await buy(weekly, asset, 'commercial', 'Calendar');
  if (pias.length > 0) await addChangesAndPayouts(accounts, pias);

  const exclusive = others.slice(3).at(-1);
  if (exclusive) await buy(daily, exclusive, 'exclusive', 'Cover');
}

async function addChangesAndPayouts(
  { admin, pia, daily }: Accounts,
  assets: Asset[],
): Promise<void> {
  const [disputed, corrected, restricted] = assets;
  const embargoed = assets.slice(3).at(-1);
  if (disputed) await daily.edits.ask(disputed.id, { note: 'May we shorten the caption?' });
  if (corrected) {
    const title = `${corrected.title ?? corrected.fileName} (corrected)`;
    await pia.correct(corrected.id, { prices: { commercial: 300 }, reason: 'A new price' });
    await pia.correct(corrected.id, { title, reason: 'An example of a correction' });
  }
  if (restricted)
    await pia.correct(restricted.id, { ...RESTRICTIONS, reason: 'Restrictions added' });
  if (embargoed) {
    const embargo = `${new Date(Date.now() + EMBARGO_MS).toISOString().slice(0, 10)}T06:00:00.000Z`;
    await pia.correct(embargoed.id, { embargo, reason: 'Held for two days' });
  }

  const quarter = Math.floor((await pia.wallet()).balance / 4);
  const paid = await pia.payouts.request(Math.ceil(quarter / 2));
  await admin.admin.pay(paid.id, { reference: 'TRANSFER-0001' });
  await pia.payouts.request(quarter);
}

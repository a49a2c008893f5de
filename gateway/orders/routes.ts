import { z } from 'zod';
import { accounts } from '../../chaincode/clients/tables';
import { offers as offerTable, versions } from '../../chaincode/photos/tables';
import { coinsLeft, monthOf, talliesOf } from '../../chaincode/trades/monthly-limits';
import { checkPaused } from '../../chaincode/trades/rules';
import type { MarketReader } from '../../network/market';
import { FEE_ACCOUNT } from '../../protocol/account';
import { type Asset, Licence, searchedText } from '../../protocol/asset';
import { LicencesQuery, OrderBody } from '../../protocol/http/inputs';
import { Offers, ReceiptPage, Wallet } from '../../protocol/http/replies';
import { type Refusal, RefusalError } from '../../protocol/refusals';
import { ShortId, TypedAccountName } from '../../protocol/scalars';
import { hasParts } from '../../protocol/text';
import { hashTerms, offerOf, Receipt, termsFor } from '../../protocol/trade';
import { paymentCode } from '../../protocol/payment-code';
import { operatorsBank } from '../accounting/bank-details';
import { subjectOf } from '../accounting/subject';
import { boughtVersion } from '../assets/licensed-files';
import { showAsset } from '../assets/read-assets';
import { AssetParams } from '../assets/read-routes';
import { type Caller, maySee } from '../auth/caller';
import { ok, route } from '../http/route';
import { perform } from '../requests/perform';
import type { Services } from '../services';
import { draftOrder } from './place-order';

async function whyPaused(
  { reader, lostOriginals }: Services,
  asset: Asset,
): Promise<Refusal | null> {
  await lostOriginals.record(asset.sha256);
  const [offer, seller] = await Promise.all([
    reader.get(offerTable.at(asset.id)),
    reader.catchUp('clients').then(() => reader.get(accounts.at(asset.photographer))),
  ]);
  return checkPaused(offer ?? offerOf(asset), seller?.status === 'suspended')?.refusal ?? null;
}

/** A desk remembers a picture by its present caption, which may have been corrected since the sale. */
async function matching(reader: MarketReader, all: Receipt[], words: string): Promise<Receipt[]> {
  await reader.catchUp('photos');
  const latest = await reader.read(all.map(({ asset }) => offerTable.at(asset)));
  const assets = await reader.read(
    all.map(({ asset, version }, at) => versions.at(asset, latest[at]?.version ?? version)),
  );
  return all.filter(({ id, asset, photographer, reference }, at) => {
    const text = assets[at] ? searchedText(assets[at]) : [];
    return hasParts(words, [id, asset, photographer, reference, ...text]);
  });
}

async function receiptFor(reader: MarketReader, caller: Caller, id: string): Promise<Receipt> {
  const receipt = await reader.confirmed('trades', () => reader.query('trades', 'Receipt', { id }));
  if (receipt && maySee(caller, [receipt.customer, receipt.photographer])) return receipt;
  throw new RefusalError('not_found', `${caller.account.name} has no receipt ${id}.`);
}

export const orderRoutes = [
  route({
    operationId: 'getOffers',
    method: 'get',
    path: '/v1/assets/:id/offers',
    summary: 'The price and terms of each licence that an asset offers',
    access: { scope: 'read' },
    params: AssetParams,
    reply: Offers,
    async handle({ services, caller, params: { id } }) {
      const { reader, licenceCounts } = services;
      const asset = await showAsset(reader, id);
      const isOpen = asset.status === 'available';
      const [settings, earlierLicences, held, paused] = await Promise.all([
        reader.query('admin', 'Settings', {}),
        asset.status === 'killed' ? 0 : licenceCounts.count(id),
        reader.query('trades', 'Held', { asset: id, customer: caller.account.name }),
        isOpen ? whyPaused(services, asset) : null,
      ]);
      const offers = Licence.options.flatMap((licence) => {
        const price = isOpen && !paused ? asset.prices[licence] : null;
        const terms = termsFor(settings, offerOf(asset), licence);
        return price === null ? [] : [{ licence, price, terms, termsHash: hashTerms(terms) }];
      });
      const hasExclusive = offers.some(({ licence }) => licence === 'exclusive');
      const [bought, similar] = await Promise.all([
        held.length > 0 ? boughtVersion(reader, asset, caller.account.name) : null,
        hasExclusive ? services.lookAlikes.similarFrames(asset) : [],
      ]);
      return ok({
        asset,
        offers,
        coin: settings.coin,
        paused,
        earlierLicences,
        held,
        bought,
        similar,
      });
    },
  }),

  route({
    operationId: 'buy',
    method: 'post',
    path: '/v1/orders',
    summary: 'Buy a licence',
    description:
      'To buy only what you looked at, add `version`, `termsHash` or `earlierLicences` from the' +
      ' offers. The receipt states the terms, and carries the order as it was signed.',
    access: { signs: 'order.place' },
    body: OrderBody,
    statuses: { 201: 'Bought', 200: 'Already held, so nothing was charged' },
    reply: Receipt,
    handle: async (call) => perform(call, await draftOrder(call.services, call.caller, call.body)),
  }),

  route({
    operationId: 'listLicences',
    method: 'get',
    path: '/v1/licences',
    summary: "The caller's receipts, oldest first",
    access: { scope: 'read' },
    query: LicencesQuery,
    reply: ReceiptPage,
    async handle({ services: { reader, attest }, caller, query: { q, ...query } }) {
      await reader.catchUp('trades');
      const customer = caller.account.name;
      const page = await reader.query('trades', 'Licences', { customer, ...query });
      const items = q ? await matching(reader, page.items, q) : page.items;
      return ok({ ...page, items, ...(attest && { certificates: true as const }) });
    },
  }),

  route({
    operationId: 'getReceipt',
    method: 'get',
    path: '/v1/licences/:id',
    summary: 'A receipt, for its customer, its photographer or an admin',
    access: { scope: 'read' },
    params: z.object({ id: ShortId }),
    reply: Receipt,
    handle: async ({ services, caller, params }) =>
      ok(await receiptFor(services.reader, caller, params.id)),
  }),

  route({
    operationId: 'getCertificate',
    method: 'get',
    path: '/v1/licences/:id/certificate',
    summary: "A receipt as it stands, in words, signed by the operator's and a witness's peers",
    description:
      '`hyperpubsub verify FILE --roots roots.pem` checks it with no market. The embedded ledger has no peers, and gives none.',
    access: { scope: 'read' },
    params: z.object({ id: ShortId }),
    reply: 'text/plain',
    async handle({ services: { reader, attest }, caller, params: { id }, res }) {
      await Promise.all([reader.catchUp('trades'), reader.catchUp('photos')]);
      await receiptFor(reader, caller, id);
      if (!attest) {
        const detail =
          'This market runs on the embedded ledger, which has no peers to sign a certificate.';
        throw new RefusalError('not_found', detail);
      }
      const { writeCertificate } = await import('../../network/fabric/licence-certificate.js');
      const signed = await attest('trades', 'Certify', [JSON.stringify({ id })]);
      res.attachment(`licence-${id}.txt`).send(writeCertificate(signed));
      return undefined;
    },
  }),

  route({
    operationId: 'getWallet',
    method: 'get',
    path: '/v1/wallet',
    summary: "The caller's balance",
    access: { scope: 'read' },
    query: z.strictObject({
      account: TypedAccountName.optional().describe(
        `For admins: another account, or \`${FEE_ACCOUNT}\` for the fees`,
      ),
    }),
    reply: Wallet,
    async handle({ services, caller: { account, key }, query }) {
      const subject = await subjectOf(services, { account, key }, query.account);
      const [purse, { coin }, payTo] = await Promise.all([
        services.inboxes.walletOf(subject),
        services.reader.query('admin', 'Settings', {}),
        operatorsBank(services),
      ]);
      const wallet = { ...purse, coin, paymentCode: paymentCode(services.network, subject), payTo };
      if (subject !== account.name) return ok(wallet);
      const month = monthOf(new Date().toISOString());
      const tallies = await talliesOf(services.reader, subject, key, month);
      return ok({ ...wallet, leftThisMonth: coinsLeft(tallies) });
    },
  }),
];

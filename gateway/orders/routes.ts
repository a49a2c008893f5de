import { z } from 'zod';
import { accounts } from '../../chaincode/clients/tables';
import { offers as offerTable } from '../../chaincode/photos/tables';
import { checkPaused } from '../../chaincode/trades/rules';
import { FEE_ACCOUNT } from '../../protocol/account';
import { ACTIONS } from '../../protocol/actions';
import { type Asset, Licence } from '../../protocol/asset';
import { LicencesQuery, OrderBody } from '../../protocol/http/inputs';
import { Offers, ReceiptPage, Wallet } from '../../protocol/http/replies';
import { orderIntent } from '../../protocol/intents';
import { type Refusal, RefusalError, unwrap } from '../../protocol/refusals';
import { ShortId, TypedAccountName } from '../../protocol/scalars';
import { hashTerms, offerOf, Receipt, termsFor } from '../../protocol/trade';
import { subjectOf } from '../accounting/subject';
import { showAsset } from '../assets/read-assets';
import { AssetParams } from '../assets/read-routes';
import { maySee, permit } from '../auth/caller';
import { signAndCommit } from '../commit/sign-and-commit';
import { ok, route } from '../http/route';
import type { Services } from '../services';
import { lookUpOrder, orderReply } from './place-order';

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

export const orderRoutes = [
  route({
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
      return ok({ asset, offers, paused, earlierLicences, held });
    },
  }),

  route({
    method: 'post',
    path: '/v1/orders',
    summary: 'Buy a licence',
    access: { signs: 'order.place' },
    body: OrderBody,
    statuses: { 201: 'Bought', 200: 'Already held, so nothing was charged' },
    reply: Receipt,
    async handle({ services, caller, body, requestId }) {
      const { offer, settings } = await lookUpOrder(services, body).catch((error: unknown) => {
        // A key that may not buy must not learn which assets exist.
        permit(caller, ACTIONS['order.place']);
        throw error;
      });
      const ordering = orderIntent(body, offer, settings);
      const outcome = await signAndCommit(services, caller.credential, ordering, requestId);
      return orderReply(services, unwrap(outcome));
    },
  }),

  route({
    method: 'get',
    path: '/v1/licences',
    summary: "The caller's receipts, oldest first",
    access: { scope: 'read' },
    query: LicencesQuery,
    reply: ReceiptPage,
    async handle({ services: { reader }, caller, query }) {
      await reader.catchUp('trades');
      const customer = caller.account.name;
      return ok(await reader.query('trades', 'Licences', { customer, ...query }));
    },
  }),

  route({
    method: 'get',
    path: '/v1/licences/:id',
    summary: 'A receipt, for its customer, its photographer or an admin',
    access: { scope: 'read' },
    params: z.object({ id: ShortId }),
    reply: Receipt,
    async handle({ services: { reader }, caller, params }) {
      const receipt = await reader.confirmed('trades', () =>
        reader.query('trades', 'Receipt', params),
      );
      if (receipt && maySee(caller, [receipt.customer, receipt.photographer])) return ok(receipt);
      throw new RefusalError('not_found', `${caller.account.name} has no receipt ${params.id}.`);
    },
  }),

  route({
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
    handle: async ({ services, caller, query }) =>
      ok(await services.inboxFolder.walletOf(await subjectOf(services, caller, query.account))),
  }),
];

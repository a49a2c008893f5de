import type { Asset, Client, Offers, Receipt } from '../../client';
import { offerFor } from '../../client/order';
import { Licence, NO_CREDENTIALS, NO_DETAILS } from '../../protocol/asset';
import { OrderBody } from '../../protocol/http/inputs';
import { membersOnly, unwrap } from '../../protocol/refusals';
import { Price, typed } from '../../protocol/scalars';
import { messageOf } from '../../support/errors';
import { argument, idArgument, optional } from '../shared/arguments';
import { CommandError, EXIT, UsageError } from '../shared/exit';
import { describeFailure } from '../shared/failure';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { openSession, type Session } from '../shared/session';
import { fields } from '../terminal/layout';
import { note, print, printResult } from '../terminal/output';
import { confirm, hasTerminal } from '../terminal/prompt';
import { shellWord } from '../terminal/safe-text';
import { coins } from '../terminal/units';
import {
  assetToDeliver,
  fileChangeField,
  originalDestination,
  saveOriginal,
  type SavingOptions,
} from './download';
import { offerDetails, receiptDetails } from './view';

export interface BuyOptions extends GlobalOptions, SavingOptions {
  licence?: string;
  license?: string;
  yes?: boolean;
  maxPrice?: string;
  reference?: string;
}

/** Where an asset is offered and ordered: on the open market, or in a sealed feed. */
export interface Shop {
  offers(): Promise<Offers>;
  /** Runs before anything is charged. */
  prepare(shown: Offers): Promise<void>;
  buy: Client['buy'];
}

export async function buy(options: BuyOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const asked = orderAsked(options);
  const session = await openSession(options);
  const { client } = session;
  let wanted: { shown: Offers; asset: Asset; path: string } | undefined;
  await placeOrder(session, id, asked, {
    offers: () => client.offers(id),
    async prepare(shown) {
      if (shown.asset.orderKey !== undefined) unwrap(membersOnly());
      if (options.output === undefined) return;
      // A new licence is for the file as it is now.
      const own = shown.held.includes(asked.licence) ? shown : { ...shown, bought: null };
      const asset = await assetToDeliver(client, own);
      wanted = { shown: own, asset, path: await originalDestination(asset, options) };
    },
    buy: (...order) => client.buy(...order),
  });
  if (wanted) {
    const { shown, asset, path } = wanted;
    await afterPaying(downloadCommand(id, options), async () => {
      const { lines } = await saveOriginal(client, asset, path, options);
      if (!options.json) print(...lines, ...fields([fileChangeField(shown, asset) ?? ['', null]]));
    });
  } else if (!options.json) note(`Get the original with: ${downloadCommand(id, options)}`);
}

interface Asked {
  options: BuyOptions;
  licence: Licence;
  maxPrice: number | undefined;
  reference: string | undefined;
}

export function orderAsked(options: BuyOptions): Asked {
  return {
    options,
    licence: licenceArgument(options.licence ?? options.license),
    maxPrice: optional(typed(Price), options.maxPrice, '--max-price'),
    reference: argument(OrderBody.shape.reference, options.reference, '--reference'),
  };
}

/** Shows the offer, asks, orders and prints the receipt. */
export async function placeOrder(
  { client, owner }: Session,
  id: string,
  { options, licence, maxPrice, reference }: Asked,
  shop: Shop,
): Promise<void> {
  // An unanswered order is repeated as it was agreed, whatever the asset has become since.
  const pending = new PendingRequest<Offers>([owner, ['buy', id, licence, reference]]);
  const earlier = await pending.unanswered();
  const shown = earlier ? withPresentFields(earlier.kept) : await shop.offers();
  await shop.prepare(shown);

  const held = earlier ? undefined : await heldReceipt(client, shown, licence);
  if (earlier) note('This order got no answer before. Repeating it charges at most once.');
  try {
    if (!held) await agree(shown, licence, maxPrice, options);
  } catch (error) {
    // Saying no now does not take back what was sent before.
    if (!earlier) throw error;
    throw new CommandError(
      'outcome_unknown',
      'The earlier order was not repeated, but it may already have been charged. Look at `hyperpubsub licences`, or run this again with --yes to settle it.',
      EXIT.unknown,
    );
  }
  const { created, receipt } = held
    ? { created: false, receipt: held }
    : await pending.send(shown, (request) => shop.buy(shown, licence, { ...request, reference }));

  printResult(options, receipt, ...receiptDetails(receipt, created));
}

/** An order that version 0.1 left unanswered has stored an offer without these. */
function withPresentFields(kept: Offers): Offers {
  const asset = { ...NO_DETAILS, ...{ credentials: NO_CREDENTIALS }, ...kept.asset };
  return { ...{ bought: null, similar: [] }, ...kept, asset };
}

function licenceArgument(given: string | undefined): Licence {
  if (given !== undefined) return argument(Licence, given.trim().toLowerCase(), '--licence');
  throw new UsageError(`Choose a --licence: ${Licence.options.join(', ')}.`);
}

/** Looks it up. Ordering again would spend coins unasked if the licence had just expired. */
async function heldReceipt(
  client: Client,
  { asset, held }: Offers,
  licence: Licence,
): Promise<Receipt | undefined> {
  if (!held.includes(licence)) return undefined;
  for await (const receipt of client.licences({ from: asset.publishedAt.slice(0, 10) })) {
    if (receipt.asset === asset.id && receipt.licence === licence && receipt.status === 'active') {
      return receipt;
    }
  }
  return undefined;
}

async function agree(
  shown: Offers,
  licence: Licence,
  maxPrice: number | undefined,
  { yes, json }: BuyOptions,
): Promise<void> {
  const offer = offerFor(shown, licence);
  const price = coins(offer.price);
  if (maxPrice !== undefined && offer.price > maxPrice) {
    const detail = `The ${licence} licence costs ${price}, which is over --max-price ${maxPrice}.`;
    throw new CommandError('over_max_price', `${detail} No order was sent.`);
  }
  const asking = !yes && hasTerminal();
  if (asking || !json) note(...offerDetails(shown, offer), '');
  if (yes) return;
  if (!asking) {
    const advice = `To buy it, add --yes --max-price ${offer.price}`;
    throw new UsageError(`There is no terminal to ask, so no order was sent. ${advice}`);
  }
  if (!(await confirm(`Buy this licence for ${price}?`))) {
    throw new CommandError('declined', 'No order was sent.');
  }
}

export async function afterPaying(retry: string, download: () => Promise<void>): Promise<void> {
  try {
    await download();
  } catch (error) {
    // Status 3 would say that nothing was done, and coins have been spent.
    const { status, detail } = describeFailure(error);
    const cause = status === EXIT.unreachable ? messageOf(error) : detail;
    throw new CommandError(
      'download_failed',
      `The licence is yours, but the download failed. ${cause}\nTry: ${retry}`,
      status === EXIT.interrupted ? status : EXIT.refused,
    );
  }
}

/** With the flags that chose this account and market, so that it works when pasted. */
function downloadCommand(id: string, { gateway, profile, tokenFile }: GlobalOptions): string {
  const flags = Object.entries({ gateway, profile, 'token-file': tokenFile }).flatMap(
    ([flag, value]) => (value === undefined ? [] : [`--${flag}`, shellWord(value)]),
  );
  return ['hyperpubsub download', id, ...flags].join(' ');
}

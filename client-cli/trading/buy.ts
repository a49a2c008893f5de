import type { Asset, Client, Offers, Receipt } from '../../client';
import { offerFor } from '../../client/order';
import { Licence } from '../../protocol/asset';
import { OrderBody } from '../../protocol/http/inputs';
import { Price, typed } from '../../protocol/scalars';
import { messageOf } from '../../support/errors';
import { argument, idArgument, optional } from '../shared/arguments';
import { CommandError, EXIT, UsageError } from '../shared/exit';
import { describeFailure } from '../shared/failure';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { openSession } from '../shared/session';
import { note, print, printResult } from '../terminal/output';
import { confirm, hasTerminal } from '../terminal/prompt';
import { shellWord } from '../terminal/safe-text';
import { coins } from '../terminal/units';
import { originalDestination, saveOriginal, type SavingOptions } from './download';
import { offerDetails, receiptDetails } from './view';

interface BuyOptions extends GlobalOptions, SavingOptions {
  licence?: string;
  license?: string;
  yes?: boolean;
  maxPrice?: string;
  reference?: string;
}

export async function buy(options: BuyOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const licence = licenceArgument(options.licence ?? options.license);
  const maxPrice = optional(typed(Price), options.maxPrice, '--max-price');
  const reference = argument(OrderBody.shape.reference, options.reference, '--reference');
  const { client, owner } = await openSession(options);

  // An unanswered order is repeated as it was agreed, whatever the asset has become since.
  const pending = new PendingRequest<Offers>([owner, ['buy', id, licence, reference]]);
  const earlier = await pending.unanswered();
  const shown = earlier?.kept ?? (await client.offers(id));
  const path =
    options.output === undefined ? undefined : await originalDestination(shown.asset, options);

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
    : await pending.send(shown, (request) => client.buy(shown, licence, { ...request, reference }));

  printResult(options, receipt, ...receiptDetails(receipt, created));
  if (path !== undefined) await deliver(client, shown.asset, path, options);
  else if (!options.json) note(`Get the original with: ${downloadCommand(id, options)}`);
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

async function deliver(
  client: Client,
  asset: Asset,
  path: string,
  options: BuyOptions,
): Promise<void> {
  try {
    const { lines } = await saveOriginal(client, asset, path, options);
    if (!options.json) print(...lines);
  } catch (error) {
    // Status 3 would say that nothing was done, and coins have been spent.
    const { status, detail } = describeFailure(error);
    const cause = status === EXIT.unreachable ? messageOf(error) : detail;
    throw new CommandError(
      'download_failed',
      `The licence is yours, but the download failed. ${cause}\nTry: ${downloadCommand(asset.id, options)}`,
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

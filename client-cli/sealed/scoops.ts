import { mkdir } from 'node:fs/promises';
import { parseTitle } from '../../client/sealed/find-feed';
import { ReasonBody } from '../../protocol/http/desk-inputs';
import { reviewSummary } from '../rights/view';
import { argument, idArgument } from '../shared/arguments';
import { type GlobalOptions } from '../shared/flags';
import { printResult } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { afterPaying, type BuyOptions, orderAsked, placeOrder } from '../trading/buy';
import { openSealed } from './open-sealed';

export async function buy(
  options: BuyOptions & { output: string },
  feed: string,
  given: string,
): Promise<void> {
  const id = idArgument(given);
  const asked = orderAsked(options);
  const { sealed, session } = await openSealed(options);
  const { scoops } = await sealed.membership(feed);
  await placeOrder(session, id, asked, {
    offers: () => scoops.offers(id),
    async prepare() {
      await mkdir(options.output, { recursive: true, mode: 0o700 });
    },
    buy: (...order) => scoops.buy(id, ...order),
  });
  await afterPaying('the same command, which charges nothing more', async () => {
    const saved = await scoops.save(id, options.output);
    printResult(options, saved, {
      text: `Saved the original as ${oneLine(saved.path)}`,
      style: 'good',
    });
  });
}

export async function report(
  options: GlobalOptions & { reason: string },
  feed: string,
  given: string,
  other: string,
): Promise<void> {
  const [id, asset] = [idArgument(given), idArgument(other)];
  const reason = argument(ReasonBody.shape.reason, options.reason, '--reason');
  const { sealed, account } = await openSealed(options);
  const isOwn = parseTitle(feed, account).publisher === account;
  const reporter = isOwn ? await sealed.own(feed) : (await sealed.membership(feed)).scoops;
  const review = await reporter.report(id, asset, reason);
  printResult(options, review, ...reviewSummary(review));
}

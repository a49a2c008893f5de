import { type Asset, type Client, RefusalError } from '../../client';
import { FIRST_ADMIN } from '../../protocol/account';
import { ReasonBody } from '../../protocol/http/desk-inputs';
import { plural } from '../../protocol/text';
import { argument, idArgument, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { openSession, sendOnce } from '../shared/session';
import { type Line, note, printResult } from '../terminal/output';
import { hasTerminal, requireConsent, wantsExplanation } from '../terminal/prompt';
import { coins } from '../terminal/units';
import { changeMany, type ManyOptions, onlyId, reads } from './many';
import { killDetails, type Sales } from './view';

const DAY_MS = 86_400_000;

export async function withdraw(
  options: ManyOptions & { reason?: string },
  given: string[],
): Promise<void> {
  const id = onlyId(options, given);
  const reason = optional(ReasonBody.shape.reason, options.reason, '--reason');
  const session = await openSession(options);
  const { client } = session;
  const asAdmin = client.name === FIRST_ADMIN;
  if (asAdmin && reason === undefined) throw new UsageError('Give the photographer a --reason.');
  if (id === undefined) {
    const isDone = ({ status, withdrawnBy }: Asset): boolean =>
      status === 'withdrawn' && (!asAdmin || withdrawnBy !== undefined);
    return changeMany(options, given, {
      verb: 'Withdraw',
      done: 'withdrawn',
      changeOf: (asset) =>
        isDone(asset) ? undefined : { action: 'withdraw', asset: asset.id, reason },
    });
  }
  if (hasTerminal()) {
    await requireConsent(options, `Take ${id} off sale?`, 'Nothing was withdrawn.');
  }
  const asset = await sendOnce(session, ['withdraw', id, reason], (request) =>
    asAdmin
      ? client.admin.withdraw(id, reason ?? '', request)
      : client.withdraw(id, { ...request, reason }),
  );
  if (asset.status === 'held') {
    printResult(options, asset, `${id} no longer waits for an admin, and will not be published.`);
    return;
  }
  const text = `${id} is withdrawn from sale. Licences already sold stay valid.`;
  printResult(options, asset, { text, style: 'good' }, `To undo it: hyperpubsub relist ${id}`);
}

export async function relist(options: GlobalOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const session = await openSession(options);
  const { client } = session;
  const asset = await sendOnce(session, ['relist', id], (request) =>
    (client.name === FIRST_ADMIN ? client.admin : client).relist(id, request),
  );
  const { status } = await client.asset(id).catch(() => asset);
  const outcomes: Partial<Record<Asset['status'], string>> = {
    sold: 'is no longer withdrawn, but it has been sold exclusively',
    withdrawn: 'stays withdrawn, as its photographer had chosen',
  };
  printResult(options, asset, `${id} ${outcomes[status] ?? 'is on sale'}.`);
}

export async function kill(
  options: ManyOptions & { reason: string },
  given: string[],
): Promise<void> {
  const id = onlyId(options, given);
  const reason = argument(ReasonBody.shape.reason, options.reason, '--reason');
  if (id === undefined) {
    return changeMany(options, given, {
      verb: 'Kill',
      done: 'killed',
      changeOf: (asset) => ({ action: 'kill', asset: asset.id, reason }),
      warning: refundWarning,
    });
  }
  const { client, owner } = await openSession(options);

  // An unanswered kill was agreed to, and may have happened, so it is not asked about again.
  const pending = new PendingRequest<{ asAdmin: boolean }>([owner, ['kill', id, reason]]);
  const earlier = await pending.unanswered();
  const asAdmin = earlier?.kept.asAdmin ?? (await client.me()).account.role === 'admin';
  if (!earlier) {
    if (wantsExplanation(options)) await explain(client, id, asAdmin);
    // A script has said what it means by giving a reason, and a kill must not wait for a flag.
    if (hasTerminal())
      await requireConsent(options, 'Kill it? This cannot be undone.', 'Nothing was killed.');
  }
  const asset = await pending.send({ asAdmin }, (request) =>
    asAdmin ? client.admin.takeDown(id, reason, request) : client.kill(id, reason, request),
  );
  const text = `${id} is killed. Its licence holders get a notice and a refund. What the seller cannot pay now is owed to them.`;
  printResult(options, asset, { text, style: 'good' });
}

async function refundWarning(client: Client, assets: Asset[]): Promise<Line[]> {
  const each = await Promise.all(assets.map(({ id }) => reads(() => client.refundable(id))));
  const sum = (part: 'licences' | 'coins'): number => each.reduce((all, one) => all + one[part], 0);
  const refunds = `${plural(sum('licences'), 'licence')} so far will be refunded, ${coins(sum('coins'))} in all`;
  return [
    {
      text: `Nobody may use these again, and ${refunds}. This cannot be undone.`,
      style: 'caution',
    },
  ];
}

async function explain(client: Client, id: string, asAdmin: boolean): Promise<void> {
  try {
    const { asset, earlierLicences: active } = await client.offers(id);
    if (!asAdmin && asset.photographer !== client.name) {
      const detail = `${id} is by ${asset.photographer}. Only its photographer or an admin can kill it.`;
      throw new RefusalError('not_owner', detail);
    }
    if (asset.status === 'killed') note(`${id} has been killed already.`);
    else note(...killDetails(asset, active, await salesOf(client, asset, asAdmin)), '');
  } catch (error) {
    // A key that may publish but not read must still be able to kill.
    if (!(error instanceof RefusalError) || error.code !== 'scope_missing') throw error;
    note(`Every licence for ${id} will be refunded. This key may not read how many there are.`);
  }
}

async function salesOf(client: Client, asset: Asset, asAdmin: boolean): Promise<Sales> {
  // The clocks that dated the photo and its first sale need not agree.
  const from = new Date(Date.parse(asset.publishedAt) - DAY_MS).toISOString();
  const account = asAdmin ? asset.photographer : undefined;
  const sales = { count: 0, paid: 0, earned: 0 };
  for await (const row of client.statement({ from, account })) {
    if (row.type !== 'sale' || row.asset !== asset.id) continue;
    sales.count++;
    sales.paid += row.amount;
    sales.earned += row.net;
  }
  return sales;
}

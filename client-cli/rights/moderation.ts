import { ReasonBody } from '../../protocol/http/desk-inputs';
import { TypedAccountName } from '../../protocol/scalars';
import { plural } from '../../protocol/text';
import { assetSummary } from '../browsing/view';
import { argument, idArgument } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import { type GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { note, printEach, printResult } from '../terminal/output';
import { requireConsent } from '../terminal/prompt';

interface ModerationOptions extends GlobalOptions {
  withdraw?: boolean;
  kill?: boolean;
  reason?: string;
  yes?: boolean;
}

export async function assets(options: ModerationOptions, given: string): Promise<void> {
  const name = argument(TypedAccountName, given, 'NAME');
  const { kill = false, withdraw = false } = options;
  if ((kill || withdraw) !== (options.reason !== undefined)) {
    throw new UsageError('--reason goes together with --withdraw or --kill.');
  }
  const { client } = await openSession(options);
  if (options.reason === undefined) {
    await client.account(name);
    const count = await printEach(options, client.admin.assetsOf(name), (one) => assetSummary(one));
    if (!options.json) note(`${name} has ${plural(count, 'asset')}.`);
    return;
  }
  const reason = argument(ReasonBody.shape.reason, options.reason, '--reason');
  const question = kill
    ? `Kill every asset of ${name}, and refund their licences? This cannot be undone.`
    : `Take every asset of ${name} off sale?`;
  await requireConsent(options, question, 'Nothing was changed.');
  const count = await client.admin.retractAll(name, reason, { kill });
  const text = `${kill ? 'Killed' : 'Withdrew'} ${plural(count, 'asset')}. ${name} is told, and can publish others unless suspended.`;
  printResult(options, { count }, text);
}

export async function release(options: GlobalOptions, given: string, owner: string): Promise<void> {
  const [id, name] = [idArgument(given), argument(TypedAccountName, owner, 'NAME')];
  const takedown = await (await openSession(options)).client.admin.release(id, name);
  printResult(options, takedown, `${name}, and nobody else, can now publish the picture of ${id}.`);
}

export async function redact(options: ModerationOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const reason = argument(ReasonBody.shape.reason, options.reason, '--reason');
  const { client } = await openSession(options);
  const question = `Kill ${id}, refund its licences, and erase its text and files? This cannot be undone.`;
  await requireConsent(options, question, 'Nothing was redacted.');
  const asset = await client.admin.redact(id, reason);
  const text = `${id} is redacted. The ledger's blocks, the terms in receipts and earlier backups keep what they have.`;
  printResult(options, asset, text);
}

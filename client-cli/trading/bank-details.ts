import type { BankDetails, BankStanding, Client } from '../../client';
import { inFours } from '../../protocol/money';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { type Field, fields } from '../terminal/layout';
import { printResult } from '../terminal/output';
import { askSecret, hasTerminal, readStdin } from '../terminal/prompt';
import { time } from '../terminal/units';

interface BankOptions extends GlobalOptions, Partial<BankDetails> {
  erase?: boolean;
  account?: string;
  passwordStdin?: boolean;
}

export function bankFields({ holder, iban, bic }: BankDetails): Field[] {
  return [
    ['Holder', holder],
    ['IBAN', inFours(iban)],
    ['BIC', bic],
  ];
}

async function passwordFor(
  client: Client,
  { passwordStdin }: BankOptions,
): Promise<string | undefined> {
  if (!(await client.me()).hasPassword) return undefined;
  if (passwordStdin) return readStdin();
  if (hasTerminal()) return askSecret('Password: ');
  throw new UsageError('There is no terminal to ask for the password. Use --password-stdin.');
}

/** No request id is saved, since its file's name would be a hash of the details. A repeat is harmless. */
async function change(client: Client, options: BankOptions): Promise<BankStanding> {
  const { holder, iban, bic, erase, account } = options;
  if (erase) return client.payouts.setBankDetails(null);
  if ((holder ?? iban ?? bic) === undefined) return client.payouts.bankDetails(account);
  if (holder === undefined || iban === undefined)
    throw new UsageError('Give both --holder and --iban.');
  const password = await passwordFor(client, options);
  return client.payouts.setBankDetails({ holder, iban, bic }, { password });
}

export async function bank(options: BankOptions): Promise<void> {
  const standing = await change((await openSession(options)).client, options);
  const { account, details, changedAt } = standing;
  const lines = details
    ? fields([...bankFields(details), ['Changed', changedAt && time(changedAt)]])
    : [`${account} has no bank details.`];
  printResult(options, standing, ...lines);
}

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { keys } from '../../chaincode/clients/tables';
import type { Genesis } from '../../chaincode/runtime/init';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { FIRST_ADMIN } from '../../protocol/account';
import { type ChannelNames, CHANNELS } from '../../protocol/channels';
import { formatToken, readToken } from '../../protocol/credentials';
import { shortId } from '../../protocol/hashing';
import { SetupError } from '../../protocol/setup-error';
import { generateKey, type SigningKey } from '../../protocol/signing';
import { writePrivateFile } from '../../support/durable-file';
import type { Ledger } from '../ledger';
import { MarketReader } from './reader';
import { marketRecords } from './records';
import { upgradeMarket } from './upgrade';

export interface InitOptions {
  names: ChannelNames;
  /** The MSP ids of the organisations that run gateways. */
  submitters: string[];
  /** Receives the first admin's token. A token that is already there is used, never replaced. */
  tokenFile: string;
}

/**
 * Runs `Init` on whichever channels lack it, so a run that was cut off can be finished. Resolves to
 * whether any did.
 */
export async function initMarket(operator: Ledger, options: InitOptions): Promise<boolean> {
  const records = await marketRecords(operator);
  const lacking = CHANNELS.filter((_, index) => !records[index]);
  if (lacking.length === 0) return false;

  const reader = new MarketReader(operator);
  for (const channel of CHANNELS) {
    if (!(await reader.get(pipelineTables[channel].origin.at()))) continue;
    throw new SetupError(
      'A migration to this network has begun. Run `migrate` again to finish it.',
    );
  }

  const begun = records.find((record) => record !== undefined);
  const adminKey = await adminKeyIn(options.tokenFile, lacking.includes('clients'));
  const genesis: Genesis = {
    network: begun?.network ?? shortId('network', randomUUID()),
    names: begun?.names ?? options.names,
    submitters: begun?.submitters ?? options.submitters,
    adminKey: adminKey.publicKey,
  };
  for (const channel of lacking) await operator.submit(channel, 'Init', [JSON.stringify(genesis)]);
  // An earlier version may have begun this, and its channels answer nothing until they are upgraded.
  if (begun) await upgradeMarket(operator);

  if (!(await reader.find(keys.at(FIRST_ADMIN, adminKey.id)))) {
    throw new SetupError(
      `This market's first admin was made by an earlier run of Init. Its token is in the file that that run wrote, not in ${options.tokenFile}.`,
    );
  }
  return true;
}

/** The token is on disk before the ledger names its key, or a crash could leave no way in. */
async function adminKeyIn(tokenFile: string, isNeeded: boolean): Promise<SigningKey> {
  if (existsSync(tokenFile)) {
    const credential = readToken(await readFile(tokenFile, 'utf8'));
    if (credential.ok && credential.value.account === FIRST_ADMIN) return credential.value.key;
    throw new SetupError(`${tokenFile} exists and is not an admin's token. Move it away first.`);
  }
  const key = generateKey();
  const token = formatToken({ account: FIRST_ADMIN, key });
  if (isNeeded) await writePrivateFile(tokenFile, `${token}\n`);
  return key;
}

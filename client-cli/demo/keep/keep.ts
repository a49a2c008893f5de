import { join } from 'node:path';
import { print } from '../../terminal/output';
import { type Sandbox, stepFailed } from '../sandbox';
import { type Login, openAccounts } from './accounts';
import { ARRIVAL_MS, publishAll, publishSlowly } from './publishing';
import { sampleStock, ownStock } from './stock';
import { trade } from './trading';

/** Fills a market, and resolves when the user stops it. */
export async function keepMarket(sandbox: Sandbox, ownFiles: string[] | undefined): Promise<void> {
  const { opening, later } = ownFiles
    ? ownStock(ownFiles)
    : sampleStock(join(sandbox.folder, 'pictures'));
  print(`Filling a throw-away market with ${ownFiles ? 'your' : 'sample'} pictures…`);
  await sandbox.serveQuietly();
  const accounts = await openAccounts(sandbox.url, sandbox.adminTokenFile);
  const assets = await publishAll(accounts, opening, sandbox.signal);
  if (assets.length === 0) throw stepFailed('none of the files could be published.');
  await trade(accounts, assets);

  const arrivals = `${later.length} more will arrive, one every ${ARRIVAL_MS / 1000} s.`;
  print(
    '',
    { text: `Open ${sandbox.url} in a browser, and log in:`, style: 'good' },
    '',
    { text: row({ role: 'As', name: 'Name', password: 'Password' }), style: 'faint' },
    ...accounts.logins.map(row),
    '',
    `Pictures in the market: ${assets.length}.${later.length > 0 ? ` ${arrivals}` : ''}`,
    'Ctrl-C stops the market and removes it.',
  );
  try {
    await publishSlowly(accounts, later, sandbox.serving);
    await sandbox.served();
  } catch (error) {
    if (!sandbox.serving.aborted) throw error;
  }
  if (!sandbox.signal.aborted) throw stepFailed('the gateway stopped.');
}

function row({ role, name, password }: Login): string {
  return `  ${role.padEnd(14)}${name.padEnd(8)}${password}`;
}

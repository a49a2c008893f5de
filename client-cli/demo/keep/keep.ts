import { join } from 'node:path';
import { print } from '../../terminal/output';
import { type Stage, stepFailed } from '../sandbox';
import { type Login, openAccounts } from './accounts';
import { ARRIVAL_MS, publishAll, publishSlowly } from './publishing';
import { drawnStock, ownStock } from './stock';
import { trade } from './trading';

/** Fills a market, and resolves when the user has had enough of it. */
export async function keepMarket(stage: Stage, ownFiles: string[] | undefined): Promise<void> {
  const { opening, later } = ownFiles
    ? ownStock(ownFiles)
    : drawnStock(join(stage.folder, 'pictures'));
  print(`Filling a throw-away market with ${ownFiles ? 'your' : 'drawn'} pictures…`);
  await stage.serveQuietly();
  const cast = await openAccounts(stage.url, stage.adminTokenFile);
  const assets = await publishAll(cast, opening, stage.signal);
  if (assets.length === 0) throw stepFailed('none of the files could be published.');
  await trade(cast, assets);

  const arrivals = `${later.length} more will arrive, one every ${ARRIVAL_MS / 1000} s.`;
  print(
    '',
    { text: `Open ${stage.url} in a browser, and log in:`, style: 'good' },
    '',
    { text: row({ role: 'As', name: 'Name', password: 'Password' }), style: 'faint' },
    ...cast.logins.map(row),
    '',
    `Pictures in the market: ${assets.length}.${later.length > 0 ? ` ${arrivals}` : ''}`,
    'Ctrl-C stops the market and removes it.',
  );
  try {
    await publishSlowly(cast, later, stage.serving);
    await stage.served();
  } catch (error) {
    if (!stage.serving.aborted) throw error;
  }
  if (!stage.signal.aborted) throw stepFailed('the gateway stopped.');
}

function row({ role, name, password }: Login): string {
  return `  ${role.padEnd(14)}${name.padEnd(8)}${password}`;
}

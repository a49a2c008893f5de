import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Ledger } from '../network/ledger';
import { MarketReader, networkIdOf } from '../network/market';
import type { FactsEvent } from '../protocol/batch';
import { MintRelay } from './admin/mint-relay';
import { Spool } from './assets/spool';
import { Background } from './background';
import { RefundRelay } from './changes/refund-relay';
import { Committer, type CommitTiming } from './commit/committer';
import { RateLimits, type Rates } from './http/rate-limits';
import { InboxFolder } from './orders/inbox-folder';
import { Catalogue } from './search/catalogue';
import { SearchIndex } from './search/search-index';
import type { Services } from './services';
import type { Stores } from './store';

const RECOVERY_MS = 5000;
const RESUME_EVENTS_MS = 1000;

export interface Parts {
  ledger: Ledger;
  store: Stores;
  /** For the search index and the spool, both of which may be lost. */
  dataDir: string;
  registration: Services['registration'];
  rates: Rates | null;
  log: Logger;
  timing?: CommitTiming;
}

/** Puts the gateway's services together and starts their background work. */
export async function assemble(parts: Parts): Promise<Services & { close(): Promise<void> }> {
  const { ledger, store, dataDir, registration, log } = parts;
  const network = await networkIdOf(ledger);
  const spool = await Spool.open(join(dataDir, 'spool'));
  const index = SearchIndex.open(join(dataDir, 'hyperpubsub-index.db'), network);

  const reader = new MarketReader(ledger);
  const background = new Background(log);
  const committer = new Committer(ledger, log, parts.timing);
  const catalogue = new Catalogue(reader, index, background.signal);
  const mintRelay = new MintRelay(reader, committer);
  const inboxFolder = new InboxFolder(reader, committer, background);
  const refundRelay = new RefundRelay(reader, committer, inboxFolder);
  const rateLimits = new RateLimits(parts.rates);

  background.repeat('relaying mints', RECOVERY_MS, () => mintRelay.recover());
  background.repeat('relaying refunds', RECOVERY_MS, () => refundRelay.recover());
  // Events only shorten waits, so none is needed from before the stream was opened.
  background.repeat('following the feed', RESUME_EVENTS_MS, async () => {
    background.once('indexing', catalogue.update);
    for await (const event of ledger.events('photos', 'next', background.signal)) {
      committer.observe((JSON.parse(event.payload) as FactsEvent).facts);
      background.once('indexing', catalogue.update);
    }
  });

  return {
    network,
    registration,
    reader,
    committer,
    store,
    spool,
    catalogue,
    mintRelay,
    refundRelay,
    inboxFolder,
    rateLimits,
    background,
    async close() {
      const stopped = background.stop();
      committer.close();
      await stopped;
      rateLimits.close();
      index.close();
    },
  };
}

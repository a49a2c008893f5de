import { expectSound } from '../support/audited';
import { accountTests } from './accounts';
import { batchTests } from './batches';
import { concurrencyTests } from './concurrency';
import { debtTests } from './debts';
import { editTests } from './edits';
import { eventTests } from './events';
import { feedTests } from './feed';
import { inboxTests } from './inbox';
import { initTests, type TriedBeforeInit, tryBeforeInit } from './init';
import { killTests } from './kills';
import { type FreshLedger, TestMarket } from './market';
import { mintTests } from './mints';
import { monthlyLimitTests } from './monthly-limits';
import { orderTests } from './orders';
import { payoutTests } from './payouts';
import { pipelineTests } from './pipeline';
import { promiseTests } from './promises';
import { recoveryTests } from './recovery';
import { reversalTests } from './reversals';
import { rightsTests } from './rights';
import { runTests } from './runs';
import { sealedTests } from './sealed';
import { sealingKeyTests } from './sealing-keys';
import { subscriptionTests } from './subscriptions';
import { termsTests } from './terms';
import { versionTests } from './versions';

export type { FreshLedger } from './market';

const AUDIT_TIMEOUT_MS = 300_000;
const START_AND_STOP_TIMEOUT_MS = 300_000;

/**
 * What the four contracts must do on any ledger. `open` is called once, and all tests share that
 * market, so each makes its own accounts and assets and puts back any setting that it changes.
 */
export function conformanceSuite(name: string, open: () => Promise<FreshLedger>): void {
  describe(name, () => {
    let fresh: FreshLedger | undefined;
    let market: TestMarket;
    let tried: TriedBeforeInit;

    beforeAll(async () => {
      fresh = await open();
      market = new TestMarket(fresh);
      tried = await tryBeforeInit(market);
      await market.init();
    }, START_AND_STOP_TIMEOUT_MS);

    afterAll(() => fresh?.close(), START_AND_STOP_TIMEOUT_MS);

    const getMarket = () => market;
    describe('Init', () => initTests(getMarket, () => tried));
    describe('a request', () => pipelineTests(getMarket));
    describe('a batch', () => batchTests(getMarket));
    describe('accounts and keys', () => accountTests(getMarket));
    describe('publishing and the feed', () => feedTests(getMarket));
    describe('mints', () => mintTests(getMarket));
    describe('orders', () => orderTests(getMarket));
    describe('a monthly limit', () => monthlyLimitTests(getMarket));
    describe('fees and inboxes', () => inboxTests(getMarket));
    describe('concurrent transactions', () => concurrencyTests(getMarket));
    describe('events', () => eventTests(getMarket));
    describe('versions', () => versionTests(getMarket));
    describe('subscriptions and notices', () => subscriptionTests(getMarket));
    describe('edit rights', () => editTests(getMarket));
    describe('sealing keys', () => sealingKeyTests(getMarket));
    describe('sealed feeds', () => sealedTests(getMarket));
    describe('kills and refunds', () => killTests(getMarket));
    describe('rights', () => rightsTests(getMarket));
    describe('debts and fees', () => debtTests(getMarket));
    describe('payouts and statements', () => payoutTests(getMarket));
    describe('payout runs', () => runTests(getMarket));
    describe('reversing a mint', () => reversalTests(getMarket));
    describe('suspension, reset and passwords', () => recoveryTests(getMarket));
    describe('the promises, against those who run the market', () => promiseTests(getMarket));
    // Last: the terms' version cannot be put back, and `orderFor` signs for the first.
    describe('terms', () => termsTests(getMarket));
    test(
      'an audit finds nothing wrong with all of this',
      () => expectSound(market),
      AUDIT_TIMEOUT_MS,
    );
  });
}

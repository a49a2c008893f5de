import { mintTotals } from '../../chaincode/admin/tables';
import { killCount } from '../../chaincode/photos/tables';
import { creditedMints, refundedKills } from '../../chaincode/trades/tables';
import { LedgerError } from '../../network/ledger';
import { MarketReader } from '../../network/market';
import { type Channel, CHANNELS } from '../../protocol/channels';
import { ledgerStatus } from './ledger-status';

const PATIENCE_MS = 500;
const STATE = {
  [mintTotals.at().key]: { count: 7, coins: 70 },
  [creditedMints.at().key]: 5,
  [killCount.at().key]: 3,
  [refundedKills.at().key]: 2,
};

const fails = () => Promise.reject(new LedgerError('unavailable', 'no peer'));
const hangs = () => new Promise<never>(() => undefined);

function readerWith(broken: Channel | null, fault: () => Promise<never>): MarketReader {
  return new MarketReader({
    catchUp: () => Promise.resolve(),
    async evaluate(channel, name, [input]) {
      if (channel === broken) return fault();
      if (name === 'Feed') return JSON.stringify({ items: [], cursor: 40, more: false });
      return JSON.stringify(JSON.parse(input!).map((key: string) => STATE[key] ?? null));
    },
  });
}

test.each([
  // broken channel, how, feedHead, mints, uncreditedMints, unrefundedKills
  [null, fails, 40, 7, 2, 1],
  ['clients', fails, 40, 7, 2, 1],
  ['admin', fails, 40, null, null, 1],
  ['photos', hangs, null, 7, 2, null],
  ['trades', fails, 40, 7, null, null],
] as const)(
  'with %s down, the rest is still reported',
  async (broken, fault, feedHead, mints, uncreditedMints, unrefundedKills) => {
    expect(await ledgerStatus(readerWith(broken, fault), PATIENCE_MS)).toEqual({
      channels: CHANNELS.map((name) =>
        name === broken
          ? { name, status: 'down', latencyMs: null }
          : { name, status: 'up', latencyMs: expect.any(Number) },
      ),
      feedHead,
      mints,
      uncreditedMints,
      unrefundedKills,
    });
  },
);

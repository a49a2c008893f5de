import { pino } from 'pino';
import { LedgerError } from '../../network/ledger';
import { MarketReader } from '../../network/market';
import { Background } from '../../support/background';
import { LiveReaders } from './live-readers';

test('readers are sent away after two failures in a row to read the feed', async () => {
  let isDown = false;
  const reader = new MarketReader({
    catchUp: () => Promise.resolve(),
    async evaluate(channel, name) {
      if (isDown && channel === 'photos') throw new LedgerError('unavailable', 'No chaincode');
      return name === 'Read' ? '[null]' : '{"cursor":0}';
    },
  });
  const readers = new LiveReaders(reader, new Background(pino({ level: 'silent' })));
  const account = { name: 'cal', status: 'active' };
  const key = { id: 'k', revokedAt: null, expiresAt: null, login: false };
  const end = jest.fn();
  readers.add({ caller: { account, key } as never, end });

  const probe = (down: boolean) => {
    isDown = down;
    return readers.probe(() => Promise.resolve()).catch(() => undefined);
  };
  for (const down of [true, false, true]) await probe(down);
  expect(end).not.toHaveBeenCalled();
  await probe(true);
  expect(end).toHaveBeenCalledWith(expect.objectContaining({ code: 'unavailable' }));
});

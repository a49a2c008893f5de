import { pino } from 'pino';
import { useStores } from '../../test/support/stores';
import { Background } from '../../support/background';
import { until } from '../../test/support/wait';
import { requireRightStore } from './market-store';

const { open, folder } = useStores();

test('a store that proves wrong only after the start is named in the log', async () => {
  const place = folder();
  const items: object[] = [];
  const query = async (channel: string) => ({ items: channel === 'photos' ? items : [] });
  const reader = { query, read: async () => [] } as never;
  let logged = '';
  const log = pino({ level: 'error' }, { write: (line) => (logged += line) });
  const background = new Background(log);
  const parts = { network: 'n', reader, store: await open([place]), background };
  try {
    await requireRightStore(parts, false, log);
    expect(logged).toBe('');

    items.push({ asset: { sha256: '0'.repeat(64) } });

    await until(() => logged !== '');
    expect(logged).toContain(`originals is in ${place.location}.`);
  } finally {
    await background.stop();
  }
});

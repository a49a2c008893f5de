import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { useStores } from '../../test/support/stores';
import { Quota } from './quota';
import { UsageTallies } from './usage';

const { open, folder, dir } = useStores();

test('gateways that count on the same free space at once do not overshoot it', async () => {
  const place = folder();
  const tallies: UsageTallies[] = [];
  for (const name of ['a', 'b', 'c']) {
    mkdirSync(join(dir(), name));
    tallies.push(await UsageTallies.open(await open([place]), join(dir(), name)));
  }
  let stored = 0;
  const spend = (each: UsageTallies) =>
    new Quota(each, 100).spend(
      'pia',
      { bytes: 60, fileBytes: 60 },
      async () => void (stored += 60),
    );

  await Promise.allSettled(tallies.map(spend));
  await spend(tallies[0]!).catch(() => undefined);

  expect(stored).toBe(60);
  expect((await tallies[1]!.total('pia')).bytes).toBe(60);
});

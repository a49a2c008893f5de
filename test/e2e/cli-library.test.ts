import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { useDesk } from '../support/cli-desk';
import { marketAt } from '../support/http';
import { CLI } from '../support/serve';
import { until } from '../support/wait';

const desk = useDesk();

/** Starts the first example after a heading of the integrator's page. */
function runExample(heading: string, variables: Record<string, string>) {
  const page = readFileSync(resolve(__dirname, '../../docs/integrator.md'), 'utf8');
  const [, example] = /```js\n(.*?)```/s.exec(page.slice(page.indexOf(heading)))!;
  const library = JSON.stringify(join(dirname(CLI), '../client/index.js'));
  writeFileSync(desk.path('example.mjs'), example.replace("'hyperpubsub'", library));
  const env = { GATEWAY: desk.serve().url, ...variables };
  return promisify(execFile)(process.execPath, ['example.mjs'], { cwd: desk.path(), env });
}

test("the manual's example of the library runs", async () => {
  const photo = await desk.picture('goal.jpg');

  await runExample('## The library', { ADMIN_TOKEN: desk.serve().adminToken });

  expect(readFileSync(desk.path('front-page.jpg')).equals(readFileSync(photo))).toBe(true);
});

test('its example of a sealed feed runs', async () => {
  const market = await marketAt(desk.serve().url, desk.serve().adminToken);
  const [pia, cal] = [await market.register('photographer'), await market.register('customer')];
  const photo = await desk.picture('goal.jpg');

  const { stdout } = await runExample('### Sealed feeds', { PIA: pia.token, AGENCY: cal.token });

  const [, saved] = /^(\S+) The winning goal\n$/.exec(stdout)!;
  expect(readFileSync(desk.path(saved)).equals(readFileSync(photo))).toBe(true);
});

test('its example of following runs, and acknowledges what it printed', async () => {
  const market = await marketAt(desk.serve().url, desk.serve().adminToken);
  const [pia, cal] = [await market.register('photographer'), await market.register('customer')];
  const saved = () => market.get(cal, '/v1/subscriptions/goals');
  const example = runExample('### Following', { TOKEN: cal.token });
  try {
    await until(async () => (await saved()).status === 200);
    await market.publish(pia, { caption: 'Rain stops play' });
    const { id } = await market.publish(pia, { caption: 'A late goal' });
    await until(async () => (await saved()).body.unread === 0);
    example.child.kill('SIGINT');

    expect((await example).stdout).toMatch(new RegExp(`^\\d+ published ${id}\\n$`));
  } finally {
    example.child.kill('SIGKILL');
  }
});

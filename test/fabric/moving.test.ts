import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { LIMITS } from '../../protocol/limits';
import { useWorkshop } from '../backup/workshop';
import { describeFabric, NETWORK_TIMEOUT_MS, startNetwork } from '../support/fabric';
import type { TestNetwork } from '../support/fabric';
import { spawnCli } from '../support/serve';
import { expectUsable, fillMarket, viewOf } from '../support/small-market';
import { until } from '../support/wait';

jest.setTimeout(2 * NETWORK_TIMEOUT_MS);

describeFabric('a market that moves to Fabric', () => {
  const { path, serve, json, expectRefused } = useWorkshop();
  let network: TestNetwork;
  beforeAll(async () => void (network = await startNetwork({ init: false, peers: 2 })));
  afterAll(() => network?.remove());

  test('is the same after a migration that was killed, and after a restore of the network', async () => {
    const old = await serve('data');
    const members = await fillMarket(old);
    // Several pages of the largest rows.
    const text = '写'.repeat(LIMITS.captionLength);
    for (let count = 0; count < 30; count++)
      await old.publish(members.pia, { caption: text, keywords: text });
    const view = await viewOf(old, members);
    await old.stop();

    writeFileSync(path('before.json'), JSON.stringify(await json('audit')));
    const migration = ['migrate', '--data', path('data'), '--network', network.dir];
    const killed = spawnCli(migration);
    await until(
      'a page of photos is in',
      () => /rows of photos/.test(killed.output.stderr) || killed.child.exitCode !== null,
    );
    killed.child.kill('SIGKILL');
    expect(await killed.ended).toMatchObject({ status: null });
    const onFabric = ['--network', network.dir];
    await expectRefused(['serve', '--port', '0', '--data', 'early', ...onFabric], /no market yet/);
    expect(await json(...migration)).toMatchObject({ originals: { checked: 34, lost: 0 } });

    const gateway = () => serve('gateway', onFabric, `${network.dir}/admin.token`);
    const moved = await gateway();
    expect(await viewOf(moved, members)).toEqual(view);
    await json('audit', ...onFabric, '--originals', '--against', 'before.json');
    await moved.stop();

    // The procedure of the operations page.
    await network.down();
    cpSync(network.dir, path('copy'), { recursive: true, verbatimSymlinks: true });
    await network.up();
    const later = await gateway();
    await expectUsable(later, members);
    await later.read(members.cal, '/v1/assets');
    const { cursor } = await later.read(members.cal, '/v1/feed?after=latest');
    await later.stop();

    await network.down();
    rmSync(network.dir, { recursive: true });
    cpSync(path('copy'), network.dir, { recursive: true, verbatimSymlinks: true });
    await network.up();
    await json('network', 'restored', '--dir', network.dir);
    const restored = await gateway();
    expect(await viewOf(restored, members)).toEqual(view);
    await expectUsable(restored, members);
    expect((await restored.read(members.cal, `/v1/feed?after=${cursor}`)).items).toHaveLength(1);
    await json('audit', ...onFabric);
  });
});

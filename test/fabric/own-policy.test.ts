import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Launch } from '../../network/fabric/launcher/launch';
import { NetworkFolder } from '../../network/fabric/network-folder';
import { makeChange, promotion } from '../../network/fabric/parties/changes';
import { describeFabric, NETWORK_TIMEOUT_MS, startNetwork } from '../support/fabric';
import { Machine } from '../support/machine';
import { runCli } from '../support/serve';
import { until } from '../support/wait';

jest.setTimeout(NETWORK_TIMEOUT_MS);

describeFabric(
  'an operator who gives the chaincode a policy of its own before the first witness counts',
  () => {
    const root = mkdtempSync(join(tmpdir(), 'hps-own-policy-'));
    const [operator, union] = ['operator', 'union'].map((name) => new Machine(root, name));

    afterAll(async () => {
      await Promise.all([operator.down(), union.down()]);
      rmSync(root, { recursive: true });
    });

    test("is found out by the witness's status and audit", async () => {
      await startNetwork({}, operator);
      const welcome = await operator.run('admit', ...(await union.ask('witness')));
      await union.run('join', welcome.file, '--fingerprint', welcome.fingerprint);

      await new Launch(new NetworkFolder(operator.dir)).during(async (launch) => {
        const lifecycle = (...args: string[]) =>
          launch.peerCommand(['lifecycle', 'chaincode', ...args, '-C', 'trades', '-n', 'trades']);
        const { version } = JSON.parse(await lifecycle('querycommitted', '--output', 'json'));
        const definition = [
          '--version',
          version,
          '--sequence',
          '2',
          '--signature-policy',
          "OR('MarketMSP.peer')",
        ];
        for (const step of ['approveformyorg', 'commit'])
          await lifecycle(step, ...definition, ...launch.ordererFlags());
        await makeChange(launch, promotion('union'), []);
      });

      await until(async () => (await union.run('status')).parties[1].role === 'witness');
      expect((await union.run('status')).cautions).toContainEqual(
        expect.stringMatching(/rules of trades are NOT/),
      );
      expect(await runCli(['audit', '--network', union.dir])).toMatchObject({
        status: 1,
        stdout: expect.stringMatching(/NOT sound.*policy of its own/),
      });
    });
  },
);

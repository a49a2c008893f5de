import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ClockError } from '../../network/clock-error';
import { connectNetwork } from '../../network/fabric';
import { FABRIC_SDKS } from '../../network/fabric/connector/connect';
import { findPrograms, peerMajorVersion } from '../../network/fabric/launcher/programs';
import { expectRefusal } from '../http/fixture';
import { PATIENT, programsWith, whyNoFabric } from '../support/fabric';
import type { TestNetwork } from '../support/fabric';
import { marketAt } from '../support/http';
import { runCli, startServe } from '../support/serve';
import { until } from '../support/wait';
import { apply, hasAccount, registration } from './accounts';

const MINUTE_MS = 60_000;
const YEAR_MS = 365 * 24 * 60 * MINUTE_MS;
const NAMES_CLOCKS = /gateway's clock says \d{4}-.* its peer's says \d{4}-.* 15m/;

/** Shifts this process's clock while `work` runs. */
async function shifted(ms: number, work: () => Promise<unknown>): Promise<void> {
  const { Date: RealDate } = globalThis;
  const now = () => RealDate.now() + ms;
  globalThis.Date = new Proxy(RealDate, {
    get: (_, name) => (name === 'now' ? now : Reflect.get(RealDate, name)),
    construct: (_, args) => new RealDate(args.length === 0 ? now() : args[0]),
  });
  await work().finally(() => (globalThis.Date = RealDate));
}

/** Fabric 2.5 has no filter for the time. */
export function whyNoClockCheck(): string | undefined {
  const isOld = !whyNoFabric() && peerMajorVersion(findPrograms()) === 2;
  return isOld ? 'It needs Fabric 3.' : undefined;
}

/** For a network on which a gateway has run, since the first gateway wants a market without accounts. */
export function clockTests(network: TestNetwork): void {
  /** Gives the environment of a command whose clock is off by this much, now or later. */
  function shiftCommands(ms: number) {
    const file = join(network.dir, 'clock-shift');
    writeFileSync(`${file}.new`, String(ms));
    renameSync(`${file}.new`, file);
    const preload = JSON.stringify(join(__dirname, '../support/shifted-clock.js'));
    return { NODE_OPTIONS: `--require ${preload}`, CLOCK_SHIFT_FILE: file };
  }

  test.each(FABRIC_SDKS)('%s commits nothing that is dated outside the window', async (sdk) => {
    const ledger = await connectNetwork(network.dir, { sdk, deadlines: PATIENT });
    try {
      const args = await registration(ledger, sdk);
      for (const ms of [-YEAR_MS, 16 * MINUTE_MS]) {
        await shifted(ms, async () => {
          await expect(ledger.submit('clients', 'Apply', args)).rejects.toThrow(ClockError);
          await expect(hasAccount(ledger, sdk)).rejects.toThrow(NAMES_CLOCKS);
        });
      }
      expect(await hasAccount(ledger, sdk)).toBe(false);
      await shifted(-MINUTE_MS, () => apply(ledger, args));
      expect(await hasAccount(ledger, sdk)).toBe(true);
    } finally {
      await ledger.close();
    }
  });

  test('a peer of 2.5 is not given the filter, and the next start on 3 adds it', async () => {
    const old = `[ "$1" = version ] && echo ' Version: v2.5.0' && exit`;
    const bin = programsWith(join(network.dir, 'bin'), 'peer', old);
    const readAYearBack = async () => {
      const ledger = await connectNetwork(network.dir);
      await shifted(-YEAR_MS, () => hasAccount(ledger, 'admin')).finally(() => ledger.close());
    };

    await network.up({ env: { FABRIC_BIN: bin } });
    await expect(readAYearBack()).resolves.toBeUndefined();
    await network.up();
    await expect(readAYearBack()).rejects.toThrow(ClockError);
  });

  test('a gateway does not start, and says why', async () => {
    const args = ['serve', '--network', network.dir, '--data', join(network.dir, 'gateway')];
    const { status, stderr } = await runCli([...args, '--port', '0'], {
      env: shiftCommands(-YEAR_MS),
    });
    expect(status).not.toBe(0);
    expect(stderr).toMatch(NAMES_CLOCKS);
  });

  test('a running gateway is not ready until its clock is right', async () => {
    const serve = await startServe({ args: ['--network', network.dir], env: shiftCommands(0) });
    try {
      const adminToken = network.adminToken();
      const market = await marketAt(serve.url, adminToken);
      const cal = await market.register('customer');
      const readiness = async () => (await market.call('GET', '/health/ready')).status;

      shiftCommands(-YEAR_MS);
      expect(await readiness()).toBe(503);
      const mint = { account: cal.name, amount: 5, reference: 'late' };
      for (const answer of [
        await market.call('GET', '/health'),
        await market.get(cal, '/v1/wallet'),
        await market.post(market.admin, '/v1/mints', mint),
        await market.call('POST', '/v1/accounts', {
          json: { name: 'late', role: 'customer', password: 'a long enough password' },
        }),
      ]) {
        expectRefusal(answer, 'unavailable', NAMES_CLOCKS);
      }

      shiftCommands(0);
      await until(async () => (await readiness()) === 200);
      await market.mint(cal, 5);
    } finally {
      await serve.stop();
    }
  });
}

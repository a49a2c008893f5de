import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { marketAt } from '../support/http';
import { runCli, type Serve, startServe } from '../support/serve';

/** A folder for each test to work in. Gateways that it starts are stopped after it. */
export function useWorkshop() {
  let root: string;
  const serves: Serve[] = [];
  beforeEach(() => void (root = mkdtempSync(join(tmpdir(), 'hps-moving-'))));
  afterEach(async () => {
    await Promise.all(serves.splice(0).map((serve) => serve.stop()));
    rmSync(root, { recursive: true, force: true });
  });

  const path = (...parts: string[]) => join(root, ...parts);
  const run = (...args: string[]) => runCli(args, { cwd: root });

  return {
    path,
    run,
    async serve(folder: string, args: string[] = [], tokenFile = path(folder, 'admin.token')) {
      const serve = await startServe({
        dataDir: path(folder),
        args: ['--rate-limit', 'off', ...args],
      });
      serves.push(serve);
      return { ...serve, ...(await marketAt(serve.url, readFileSync(tokenFile, 'utf8').trim())) };
    },
    async json(...args: string[]) {
      const { status, stdout, stderr } = await run(...args, '--json');
      if (status !== 0)
        throw new Error(`${args.join(' ')} ended with ${status}: ${stdout}${stderr}`);
      return JSON.parse(stdout);
    },
    async expectRefused(args: string[], why: RegExp) {
      expect(await run(...args)).toMatchObject({ status: 1, stderr: expect.stringMatching(why) });
    },
  };
}

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { outputOf } from '../support/process';
import { describeUnless } from '../support/programs';
import { spawnCli, startServe } from '../support/serve';

/** Version 0.1.0. */
const COMMIT = 'a33619f';
const ROOT = resolve(__dirname, '../..');
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'hyperpubsub');
const RELEASE = join(CACHE, `release-${COMMIT}`);

export const RELEASE_DIST = join(RELEASE, 'dist');

/** `describe` with the release built, or a skip that says so when this clone lacks its commit. */
export function describeRelease(name: string, body: () => void): void {
  try {
    execFileSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: ROOT, stdio: 'ignore' });
  } catch {
    return describeUnless(`Git has no commit ${COMMIT}.`, name, body);
  }
  describe(name, () => {
    beforeAll(buildRelease);
    body();
  });
}

function buildRelease(): void {
  if (existsSync(RELEASE)) return;
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(`${RELEASE}-partial-`);
  try {
    execFileSync('git', ['archive', '--output', join(cwd, 'source.tar'), COMMIT], { cwd: ROOT });
    execFileSync('tar', ['-xf', 'source.tar'], { cwd });
    execFileSync('npm', ['ci', '--ignore-scripts', '--prefer-offline', '--no-audit'], { cwd });
    const compile = ['node_modules/typescript/bin/tsc', '--noCheck', '--declaration', 'false'];
    execFileSync(process.execPath, compile, { cwd });
    execFileSync(process.execPath, ['scripts/build-page.js'], { cwd });
    if (!existsSync(RELEASE)) renameSync(cwd, RELEASE);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** Runs the release's programs in `cwd`, where their profiles are kept too. */
export function releaseIn(cwd: string) {
  const options = { cwd, home: join(cwd, 'home'), cli: join(RELEASE_DIST, 'client-cli/main.js') };
  return {
    /** Gives what a command printed, a value a line. It must succeed. */
    async run(args: string[], stdin?: string) {
      const printed = await outputOf(spawnCli([...args, '--json'], { ...options, stdin }));
      return printed.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
    },

    /** Runs one part of `release-program.js`. */
    async program(part: string, gateway: string, tokenFile: string) {
      const library = join(RELEASE_DIST, 'client-cli/library');
      const cli = join(__dirname, 'release-program.js');
      const args = [library, part, gateway, tokenFile];
      return JSON.parse(await outputOf(spawnCli(args, { ...options, cli })));
    },

    /** On the folder `data`. It must end well when it is stopped. */
    async serve(args: string[]) {
      const { url, stop } = await startServe({ ...options, dataDir: join(cwd, 'data'), args });
      return { url, stop: async () => expect(await stop()).toBe(0) };
    },
  };
}

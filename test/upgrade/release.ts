import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { shortId } from '../../protocol/hashing';

/** Version 0.1.0. */
const COMMIT = 'a33619f';
const ROOT = resolve(__dirname, '../..');
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'hyperpubsub');
/** One for each checkout, whose packages it shares. */
const RELEASE = join(CACHE, `release-${COMMIT}-${shortId('checkout', ROOT)}`);

export const RELEASE_DIST = join(RELEASE, 'dist');

/** `describe` with the release built, or a skip that says so when this clone lacks its commit. */
export function describeRelease(name: string, body: () => void): void {
  try {
    execFileSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: ROOT, stdio: 'ignore' });
  } catch {
    process.stderr.write(
      `\n*** SKIPPED, NOT PASSED: ${name}\n*** Git has no commit ${COMMIT}.\n\n`,
    );
    describe.skip(name, body);
    return;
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
    symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
    // The packages' types may have moved on since.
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
  const inherited = Object.entries(process.env).filter(([name]) => !/^HYPERPUBSUB_/.test(name));
  const env = { ...Object.fromEntries(inherited), HYPERPUBSUB_HOME: join(cwd, 'home') };
  const cli = join(RELEASE_DIST, 'client-cli/main.js');

  function start(args: string[], stdin?: string) {
    const child = spawn(process.execPath, args, { cwd, env });
    const output = { stdout: '', stderr: '' };
    child.stdout.on('data', (text) => (output.stdout += text));
    child.stderr.on('data', (text) => (output.stderr += text));
    child.stdin.end(stdin);
    const ended = once(child, 'close').then(([status]) => {
      if (status === 0) return output.stdout;
      throw new Error(`${args.join(' ')} ended with ${status}: ${output.stdout}${output.stderr}`);
    });
    return { child, output, ended };
  }

  return {
    /** Gives what a command printed, a value a line. It must succeed. */
    async run(args: string[], stdin?: string) {
      const printed = await start([cli, ...args, '--json'], stdin).ended;
      return printed.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
    },

    /** Runs one part of `release-program.js`. */
    async program(part: string, gateway: string, tokenFile: string) {
      const library = join(RELEASE_DIST, 'client-cli/library');
      const script = join(__dirname, 'release-program.js');
      return JSON.parse(await start([script, library, part, gateway, tokenFile]).ended);
    },

    async serve(args: string[]) {
      const { child, output, ended } = start([cli, 'serve', '--port', '0', ...args]);
      const url = await new Promise<string>((ready, fail) => {
        child.stdout.on('data', () => {
          const [, found] = /ready at (\S+)\n/.exec(output.stdout) ?? [];
          if (found) ready(found);
        });
        ended.catch(fail);
      });
      return { url, stop: () => (child.kill(), ended) };
    },
  };
}

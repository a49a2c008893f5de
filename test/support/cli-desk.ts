import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { drawPhoto } from './photos';
import { type CliOptions, runCli, type Serve, startServe } from './serve';

/** Gives a test file a real gateway and a working folder, with the command pointed at both. */
export function useDesk() {
  let serve: Serve;
  let folder: string;
  let count = 0;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'hps-desk-'));
    serve = await startServe({ args: ['--rate-limit', 'off'] });
  });
  afterAll(async () => {
    await serve?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  const path = (...parts: string[]) => join(folder, ...parts);

  /** Someone with a home of their own. */
  function person(name: string, env = {}) {
    const options = (extra: CliOptions = {}): CliOptions => ({
      home: path(`.home-${name}`),
      cwd: folder,
      ...extra,
      env: { HYPERPUBSUB_GATEWAY: serve.url, ...env, ...extra.env },
    });
    const run = (args: string[], extra?: CliOptions) => runCli(args, options(extra));
    const lines = async (args: string[], extra?: CliOptions) => {
      const { status, stdout, stderr } = await run([...args, '--json'], extra);
      if (status !== 0) throw new Error(`${args.join(' ')} ended with ${status}: ${stderr}`);
      return stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
    };
    const json = async (args: string[], extra?: CliOptions) => (await lines(args, extra))[0];
    const balance = async (): Promise<number> => (await json(['wallet'])).balance;
    return { name, options, run, lines, json, balance };
  }

  const admin = () => person('admin', { HYPERPUBSUB_TOKEN: serve.adminToken });

  async function account(role: 'photographer' | 'customer', coins = 0) {
    const member = person(`${role}${++count}`);
    await member.json(['register', member.name, '--role', role]);
    if (coins > 0) {
      await admin().json(['admin', 'mint', member.name, String(coins), '--reference', member.name]);
    }
    return member;
  }

  async function picture(name = `picture${++count}.jpg`) {
    writeFileSync(path(name), await drawPhoto(name));
    return path(name);
  }

  return { serve: () => serve, path, person, admin, account, picture };
}

import { join } from 'node:path';
import { TestNetwork } from './fabric';
import type { Host } from './hosts';
import { type Env, LOOPBACK, outputOf } from './process';
import { type CliOptions, spawnCli } from './serve';

/** One party's computer: a network's folder, and the command run there. */
export class Machine extends TestNetwork {
  /** Another build of the command, once it has been installed. */
  cli: string | undefined;
  /** What it sent the operator, and what came back. */
  request = '';
  welcome = '';

  constructor(
    root: string,
    readonly name: string,
    readonly host?: Host,
    private readonly env?: Env,
  ) {
    super(join(root, name));
  }

  get address(): string {
    return this.host?.address ?? LOOPBACK;
  }

  get options(): CliOptions {
    return { prefix: this.host?.prefix, env: this.env, cli: this.cli };
  }

  spawn(...args: string[]) {
    return spawnCli(['network', ...args, '--dir', this.dir, '--json'], this.options);
  }

  /** A `network` command that must succeed. */
  async run(...args: string[]) {
    return JSON.parse(await outputOf(this.spawn(...args)));
  }

  /** One that must fail. Gives the reason. */
  async refusal(...args: string[]): Promise<string> {
    const { status, stderr } = await this.spawn(...args).ended;
    if (status === 0) throw new Error(`network ${args.join(' ')} succeeded`);
    return JSON.parse(stderr.trim().split('\n').at(-1)!).detail;
  }

  /** Gives the arguments of `admit`. */
  async ask(role: string, ...flags: string[]): Promise<[string, string, string]> {
    const asked = await this.run(
      'request',
      '--as',
      role,
      '--name',
      this.name,
      '--host',
      this.address,
      ...flags,
    );
    this.request = asked.file;
    return [asked.file, '--fingerprint', asked.fingerprint];
  }

  /** All the steps of the manual, with the consent of `witnesses`. */
  async join(founder: Machine, role: string, witnesses: Machine[] = [], ...flags: string[]) {
    const request = await this.ask(role, ...flags);
    const consents = await Promise.all(
      witnesses.map(async (each) => (await each.run('admit', ...request)).file),
    );
    const welcome = await founder.run('admit', ...request, ...consents);
    this.welcome = welcome.file;
    await this.run('join', welcome.file, '--fingerprint', welcome.fingerprint);
    if (role !== 'reader') await founder.run('admit', this.request, ...consents);
  }
}

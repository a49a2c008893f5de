import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { MAIN_SCRIPT } from '../shared/entry-point';
import { CommandError, EXIT } from '../shared/exit';
import { interruption } from '../shared/stop-signal';
import { print } from '../terminal/output';
import { shellWord } from '../terminal/safe-text';

export function stepFailed(detail: string): CommandError {
  return new CommandError('demo_failed', `The demo failed: ${detail}`);
}

/** A throw-away folder with a market in it, and the real command running against that. */
export class Sandbox {
  url = '';
  readonly folder: string;
  /** Aborted by Ctrl-C. */
  readonly signal = interruption();
  private readonly children = new Set<ChildProcess>();
  private readonly serveArgs: string[];
  private readonly gatewayEnd = new AbortController();

  constructor(port: number) {
    this.serveArgs = ['serve', '--data', 'market', '--port', String(port), '--rate-limit', 'off'];
    this.signal.addEventListener('abort', () => this.endChildren());
    this.folder = mkdtempSync(join(tmpdir(), 'hyperpubsub-demo-'));
  }

  /** Aborted once the gateway has ended, by Ctrl-C or by itself. */
  get serving(): AbortSignal {
    return this.gatewayEnd.signal;
  }

  get adminTokenFile(): string {
    return join(this.folder, 'market', 'admin.token');
  }

  async serve(): Promise<void> {
    this.announce(this.serveArgs);
    await this.serveQuietly();
    print(`HyperPubSub is ready at ${this.url}`);
  }

  async serveQuietly(): Promise<void> {
    const child = this.start(
      [...this.serveArgs, '--log-level', 'error'],
      ['ignore', 'pipe', 'inherit'],
    );
    child.once('exit', () => this.gatewayEnd.abort());
    // Not --json, which would show the user a taken port as JSON too.
    for await (const line of createInterface(child.stdout as NodeJS.ReadableStream)) {
      this.url = /http:\/\/[\d.:]+/.exec(line)?.[0] ?? '';
      if (this.url !== '') return;
    }
    throw stepFailed('the gateway did not start.');
  }

  /** Resolves once the gateway has ended. */
  async served(): Promise<void> {
    if (!this.serving.aborted) await once(this.serving, 'abort');
  }

  /** Runs a command in view. It must end with one of the `allowed` statuses. */
  async show(args: string[], allowed: number[] = [EXIT.done]): Promise<void> {
    this.announce(args);
    // A refusal is part of the story, so both streams go where the story does.
    await this.finish(this.start(args, ['ignore', 1, 1]), args, allowed);
  }

  /** Runs a command out of view, for its JSON. */
  async query<T>(args: string[]): Promise<T[]> {
    const child = this.start([...args, '--json'], ['ignore', 'pipe', 'inherit']);
    const [output] = await Promise.all([
      text(child.stdout as NodeJS.ReadableStream),
      this.finish(child, args, [EXIT.done]),
    ]);
    return output.split('\n').flatMap((line) => (line === '' ? [] : [JSON.parse(line) as T]));
  }

  async close(): Promise<void> {
    const ended = [...this.children].map((child) => once(child, 'exit'));
    this.endChildren();
    await Promise.all(ended);
    rmSync(this.folder, { recursive: true, force: true });
  }

  private announce(args: string[]): void {
    this.signal.throwIfAborted();
    print({ text: `$ hyperpubsub ${args.map(shellWord).join(' ')}`, style: 'faint' });
  }

  private start(args: string[], stdio: StdioOptions): ChildProcess {
    this.signal.throwIfAborted();
    // The user's own token, profiles and settings stay out of it.
    const inherited = Object.entries(process.env).filter(
      ([name]) => !name.startsWith('HYPERPUBSUB_'),
    );
    const env = {
      ...Object.fromEntries(inherited),
      HYPERPUBSUB_HOME: join(this.folder, 'home'),
      HYPERPUBSUB_GATEWAY: this.url,
    };
    const child = spawn(process.execPath, [MAIN_SCRIPT, ...args], { cwd: this.folder, env, stdio });
    this.children.add(child);
    const forget = (): boolean => this.children.delete(child);
    return child.once('exit', forget).once('error', forget);
  }

  private async finish(child: ChildProcess, args: string[], allowed: number[]): Promise<void> {
    const [status, signal] = (await once(child, 'exit')) as [number | null, string | null];
    if (status !== null && allowed.includes(status)) return;
    throw stepFailed(`"hyperpubsub ${args.join(' ')}" ended with ${status ?? String(signal)}.`);
  }

  /** Nothing here is worth a graceful stop. */
  private endChildren(): void {
    for (const child of this.children) child.kill('SIGKILL');
  }
}

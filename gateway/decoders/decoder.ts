import { type ChildProcess, fork } from 'node:child_process';
import type * as media from '../../media';
import { tooHardToDecode } from '../../media/refusals';
import { type Refusal, unwrap } from '../../protocol/refusals';

export type Jobs = Omit<typeof media, 'readCopy'>;

export interface Job {
  name: keyof Jobs;
  args: unknown[];
  /** The decoder ends itself if it grows past this. */
  limitBytes: number;
}

export interface Report {
  outcome: { value: unknown } | { refusal: Refusal } | { failure: Partial<NodeJS.ErrnoException> };
  residentBytes: number;
}

const TIMEOUT_MS = 300_000;

export class DecoderCrash extends Error {
  override readonly name = 'DecoderCrash';
}

/** The gateway's handle on one decoder process. */
export class Decoder {
  residentBytes = 0;
  isAlive = true;
  private readonly child: ChildProcess;
  private readonly ended: Promise<Error>;

  constructor() {
    this.child = fork(require.resolve('#decoder'), {
      serialization: 'advanced',
      execArgv: [],
      // The gateway's own environment may hold the keys to its store.
      env: { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, MALLOC_ARENA_MAX: '2' },
      // Decoders print their complaints, which would land among the gateway's logs.
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      // Ctrl-C must let the uploads that are under way finish. A decoder ends with its channel.
      detached: true,
    });
    this.ended = new Promise<Error>((resolve) => {
      this.child.on('error', resolve).once('exit', (status, signal) => {
        const message = `A decoder ended with ${signal ?? `status ${String(status)}`}`;
        resolve(signal ? new DecoderCrash(message) : new Error(message));
      });
    }).finally(() => (this.isAlive = false));
  }

  async run(job: Job): Promise<unknown> {
    let timer: NodeJS.Timeout | undefined;
    const report = await Promise.race([
      this.ended,
      new Promise<Report | Error>((resolve) => {
        timer = setTimeout(() => resolve(tooHardToDecode()), TIMEOUT_MS);
        // If it cannot be sent, the process has ended, and that says why.
        this.child.once('message', resolve).send(job, () => undefined);
      }),
    ]).finally(() => clearTimeout(timer));
    if (!('outcome' in report)) {
      await this.stop();
      throw report;
    }
    const { outcome, residentBytes } = report;
    this.residentBytes = residentBytes;
    if ('failure' in outcome) throw Object.assign(new Error(), outcome.failure);
    return 'value' in outcome ? outcome.value : unwrap({ ok: false, refusal: outcome.refusal });
  }

  async stop(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.ended;
  }
}

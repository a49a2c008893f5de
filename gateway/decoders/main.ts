// A decoder: a process that does one job on one file at a time, so that no upload can take the
// gateway's memory or crash it.
import * as media from '../../media';
import { RefusalError } from '../../protocol/refusals';
import type { Job, Report } from './decoder';

const WATCH_MS = 20;

async function run({ name, args }: Job): Promise<Report['outcome']> {
  try {
    return { value: await (media[name] as (...args: unknown[]) => Promise<unknown>)(...args) };
  } catch (error) {
    if (error instanceof RefusalError) {
      return { refusal: { code: error.code, detail: error.detail, data: error.data } };
    }
    const { message, stack, code, syscall } = error as NodeJS.ErrnoException;
    return { failure: { message, stack, code, syscall } };
  }
}

/** An ordinary exit would wait for the threads that are decoding. */
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

process.on('disconnect', die);
process.on('message', (job: Job) => {
  const watch = setInterval(() => process.memoryUsage.rss() > job.limitBytes && die(), WATCH_MS);
  void run(job).then((outcome) => {
    clearInterval(watch);
    process.send?.({ outcome, residentBytes: process.memoryUsage.rss() } satisfies Report);
  });
});

/**
 * Shares runs of `work` between callers, one run at a time. Each caller gets a run that starts
 * after its call, so the run sees whatever the caller saw.
 */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  let latest: Promise<unknown> = Promise.resolve();
  let waiting: Promise<void> | undefined;
  return () => {
    waiting ??= latest.then(() => {
      waiting = undefined;
      return work();
    });
    latest = waiting.catch(() => undefined);
    return waiting;
  };
}

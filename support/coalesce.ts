/**
 * Shares runs of `work` between callers, one run at a time. Each caller gets a run that starts
 * after its call, so the run sees whatever the caller saw.
 */
export function coalesce<T>(work: () => Promise<T>): () => Promise<T> {
  let latest: Promise<unknown> = Promise.resolve();
  let waiting: Promise<T> | undefined;
  return () => {
    waiting ??= latest.then(() => {
      waiting = undefined;
      return work();
    });
    latest = waiting.catch(() => undefined);
    return waiting;
  };
}

/** As `coalesce`, for each name on its own. A name is forgotten when nobody waits for it. */
export class Coalescer<T> {
  private readonly shared = new Map<string, { run: () => Promise<T>; callers: number }>();

  /** Callers that give the same name must give the same work. */
  async run(name: string, work: () => Promise<T>): Promise<T> {
    const shared = this.shared.get(name) ?? { run: coalesce(work), callers: 0 };
    this.shared.set(name, shared);
    shared.callers += 1;
    try {
      return await shared.run();
    } finally {
      if (--shared.callers === 0) this.shared.delete(name);
    }
  }
}

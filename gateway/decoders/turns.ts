interface Waiting {
  bytes: number;
  start(): void;
}

/**
 * Shares out a number of cores and an amount of memory. The next turn goes to the account with the
 * fewest jobs under way, and of those to the one that has waited longest.
 */
export class Turns {
  usedBytes = 0;
  /** An account goes to the back whenever a job of its own starts or ends. */
  private readonly accounts = new Map<string, { running: number; waiting: Waiting[] }>();
  private running = 0;

  constructor(
    private readonly mostRunning: number,
    readonly mostBytes: number,
  ) {}

  async take<T>(account: string, bytes: number, work: () => Promise<T>): Promise<T> {
    const own = this.accounts.get(account) ?? { running: 0, waiting: [] };
    this.accounts.set(account, own);
    await new Promise<void>((start) => {
      own.waiting.push({ bytes, start });
      this.startNext();
    });
    try {
      return await work();
    } finally {
      this.count(account, -1, -bytes);
      this.startNext();
    }
  }

  /** A job that does not fit yet holds up the others, or a stream of small ones would starve it. */
  private startNext(): void {
    while (this.running < this.mostRunning) {
      const queued = [...this.accounts].filter(([, { waiting }]) => waiting.length > 0);
      const [account, own] = queued.sort(([, a], [, b]) => a.running - b.running)[0] ?? [];
      const next = own?.waiting[0];
      if (account === undefined || !next || this.usedBytes + next.bytes > this.mostBytes) return;
      own.waiting.shift();
      this.count(account, 1, next.bytes);
      next.start();
    }
  }

  private count(account: string, jobs: number, bytes: number): void {
    const own = this.accounts.get(account) ?? { running: 0, waiting: [] };
    this.running += jobs;
    this.usedBytes += bytes;
    own.running += jobs;
    this.accounts.delete(account);
    if (own.running + own.waiting.length > 0) this.accounts.set(account, own);
  }
}

/**
 * A peer's lock on one channel: simulations share it, and a commit needs it alone. That is what
 * gives a simulation one snapshot. A commit is synchronous, so it waits for the lock but never has
 * to hold it.
 */
export class CommitLock {
  private simulations = 0;
  private wanted: { onIdle: () => void; waiting: (() => void)[] } | undefined;

  async share<T>(simulate: () => Promise<T>): Promise<T> {
    const { wanted } = this;
    if (wanted) await new Promise<void>((resolve) => wanted.waiting.push(resolve));
    else this.simulations += 1;
    try {
      return await simulate();
    } finally {
      this.simulations -= 1;
      if (this.simulations === 0) this.wanted?.onIdle();
    }
  }

  /**
   * Says whether a commit may go ahead now. If not, `onIdle` is called when it may, and new
   * simulations wait for `release`, so that a stream of them cannot starve it.
   */
  request(onIdle: () => void): boolean {
    if (this.simulations === 0) return true;
    this.wanted ??= { onIdle, waiting: [] };
    return false;
  }

  release(): void {
    const waiting = this.wanted?.waiting ?? [];
    this.wanted = undefined;
    this.simulations += waiting.length;
    for (const resume of waiting) resume();
  }
}

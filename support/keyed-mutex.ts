/** Runs the work for each name one at a time, and remembers only the names that have some. */
export class KeyedMutex {
  private readonly last = new Map<string, Promise<unknown>>();

  async run<T>(name: string, work: () => Promise<T>): Promise<T> {
    const running = (this.last.get(name) ?? Promise.resolve()).then(work, work);
    this.last.set(name, running);
    try {
      return await running;
    } finally {
      if (this.last.get(name) === running) this.last.delete(name);
    }
  }
}

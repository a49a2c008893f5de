type Job = () => Promise<void>;

/** Gives a function that runs jobs in order, at most `atOnce` at a time. */
export function takeTurns(atOnce: number): (job: Job) => void {
  const waiting: Job[] = [];
  let running = 0;
  function next(): void {
    const job = running < atOnce && waiting.shift();
    if (!job) return;
    running++;
    void job().finally(() => {
      running--;
      next();
    });
  }
  return (job) => {
    waiting.push(job);
    next();
  };
}

// For the benchmarks and the fault runs, which have no `afterAll`: whatever a run has started is
// stopped, however the run ends.
const stops: (() => unknown)[] = [];
let isEnding = false;

/** Does `work`, and then `stop`, which is called once even if the run is interrupted. */
export async function stoppingAfter<T>(stop: () => unknown, work: () => T): Promise<Awaited<T>> {
  let stopped: Promise<unknown> | undefined;
  const stopOnce = () => (stopped ??= Promise.resolve(stop()));
  stops.push(stopOnce);
  try {
    if (isEnding) throw new Error('The run was interrupted');
    return await work();
  } finally {
    await stopOnce();
    stops.splice(stops.indexOf(stopOnce), 1);
  }
}

/** The same for something that is still starting. A start that fails must clean up after itself. */
export function withStarted<S, T>(
  starting: Promise<S>,
  stop: (started: S) => unknown,
  work: (started: S) => T,
) {
  return stoppingAfter(
    () => starting.then(stop, () => undefined),
    () => starting.then(work),
  );
}

/** The latest first, since it may depend on the earlier ones. */
export async function stopEverything(): Promise<void> {
  isEnding = true;
  for (const stop of stops.toReversed()) await stop();
}

import { startGateway } from '../../gateway';
import { typed, wholeNumber } from '../../protocol/scalars';
import { argument } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import { EXIT, UsageError } from '../exit';
import { printResult } from '../terminal/output';
import { nextSteps } from '../views/next-steps';

interface ServeOptions extends GlobalOptions {
  data: string;
  port: string;
  host: string;
  registration: 'open' | 'closed';
  rateLimit: 'on' | 'off';
  store?: string;
  logLevel: string;
}

export async function serve(options: ServeOptions): Promise<void> {
  const { data, host, registration, store, logLevel } = options;
  const port = argument(typed(wholeNumber(0, 65_535)), options.port, '--port');
  // An empty host would mean every interface, and an empty folder this one.
  for (const [flag, value] of Object.entries({ data, host, store })) {
    if (value?.trim() === '') throw new UsageError(`--${flag} must not be empty.`);
  }
  // Listening first lets a signal during start-up end in a clean shutdown too.
  const stopping = stopSignal();
  const rateLimit = options.rateLimit === 'on';
  const gateway = await startGateway({
    dataDir: data,
    host,
    port,
    rateLimit,
    registration,
    store,
    logLevel,
  });

  const { url, adminTokenFile } = gateway;
  printResult(
    options,
    { url, adminTokenFile },
    { text: `HyperPubSub is ready at ${url}`, style: 'good' },
    ...nextSteps(url, adminTokenFile, registration),
  );
  await stopping;
  await gateway.close();
}

/** Under `npm start` one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const SAME_SIGNAL_MS = 1000;

/** Resolves at the first signal. A later one means that the operator will not wait. */
function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;
    const onSignal = (): void => {
      firstAt ??= performance.now();
      if (performance.now() - firstAt > SAME_SIGNAL_MS) process.exit(EXIT.interrupted);
      resolve();
    };
    process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  });
}

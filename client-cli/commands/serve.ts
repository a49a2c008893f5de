import { startGateway } from '../../gateway';
import type { GlobalOptions } from '../definitions/shared';
import { gatewayOptions, type ServeFlags } from '../operator/serve-flags';
import { stopSignal } from '../operator/stop-signal';
import { printResult } from '../terminal/output';
import { nextSteps } from '../views/next-steps';

export async function serve(options: ServeFlags & GlobalOptions): Promise<void> {
  const settings = gatewayOptions(options);
  // Listening first lets a signal during start-up end in a clean shutdown too.
  const stopping = stopSignal();
  const gateway = await startGateway(settings);

  const { url, adminTokenFile, stores } = gateway;
  printResult(
    options,
    { url, adminTokenFile, stores },
    { text: `HyperPubSub is ready at ${url}`, style: 'good' },
    `Files are kept in ${stores.join(', with a backup in ')}`,
    ...nextSteps(url, adminTokenFile, options.registration),
  );
  await stopping;
  await gateway.close();
}

import { startGateway } from '../../gateway';
import type { GlobalOptions } from '../shared/flags';
import { stopSignal } from '../shared/stop-signal';
import { printResult } from '../terminal/output';
import { gatewayOptions, type ServeFlags } from './options';
import { nextSteps } from './view';

export async function serve(options: ServeFlags & GlobalOptions): Promise<void> {
  const settings = gatewayOptions(options);
  // Listening first lets a signal during start-up end in a clean shutdown too.
  const stopping = stopSignal();
  const gateway = await startGateway(settings);

  const { url, adminTokenFile, stores, sftp } = gateway;
  printResult(
    options,
    { url, adminTokenFile, stores, ...(sftp && { sftp }) },
    { text: `HyperPubSub is ready at ${url}`, style: 'good' },
    `Files are kept in ${stores.join(', with a backup in ')}`,
    ...(sftp
      ? [`Cameras connect by SFTP to port ${sftp.port}. The host key is ${sftp.fingerprint}`]
      : []),
    ...nextSteps(url, adminTokenFile, options.registration),
  );
  await stopping;
  await gateway.close();
}

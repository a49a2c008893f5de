import type { ChaincodeServer, ChaincodeServerSettings } from './settings';

/** Serves one peer's four chaincodes in this process. Resolves once all of them are listening. */
export async function serveChaincode(settings: ChaincodeServerSettings): Promise<ChaincodeServer> {
  (await import('./quiet-shim.js')).quietShim();
  const { startServer } = await import('./server.js');
  return startServer(settings);
}

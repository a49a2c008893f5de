import type { ChaincodeServer, ChaincodeServerSettings } from './settings';

/** Serves one peer's four chaincodes in this process. Resolves once all of them are listening. */
export async function serveChaincode(settings: ChaincodeServerSettings): Promise<ChaincodeServer> {
  // The shim fixes its log level as it loads, and by default logs every transaction.
  process.env.CORE_CHAINCODE_LOGGING_LEVEL ??= 'WARNING';
  const { startServer } = await import('./server.js');
  return startServer(settings);
}

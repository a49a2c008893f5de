import { Console } from 'node:console';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readPackages, writePackageFolder } from '../../network/fabric/chaincode/package-folder';
import { serveChaincode } from '../../network/fabric/chaincode/serve';
import { byChannel, CHANNELS } from '../../protocol/channels';
import { refuseEmpty } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { stopSignal } from '../shared/stop-signal';
import { note, printResult, progressReporter } from '../terminal/output';
import { dialAddresses, listenAddresses } from './addresses';
import { mspIdArgument } from './connection';
import { type InitFlags, initOptions } from './options';

interface PackageOptions extends GlobalOptions {
  packages: string;
  address: string;
  tlsCa: string;
  tlsClientCert?: string;
  tlsClientKey?: string;
}

interface ChaincodeOptions extends GlobalOptions {
  packages: string;
  listen?: string;
  operatorMspId: string;
  tlsCert: string;
  tlsKey: string;
  tlsClientCa?: string;
  bulk?: 'on' | 'off';
}

export async function writePackages(options: PackageOptions): Promise<void> {
  refuseEmpty(options);
  const { tlsCa: caFile, tlsClientCert: certFile, tlsClientKey: keyFile } = options;
  if ((certFile === undefined) !== (keyFile === undefined)) {
    throw new UsageError('--tls-client-cert and --tls-client-key go together.');
  }
  const addresses = dialAddresses(options.address);
  const client = certFile && keyFile ? { certFile, keyFile } : undefined;
  const dir = resolve(options.packages);

  const packages = await writePackageFolder(dir, { addresses, caFile, client });
  for (const role of CHANNELS) {
    const line = `${role.padEnd(8)} ${packages[role].packageId}`;
    printResult(options, { role, ...packages[role] }, line);
  }
  if (!options.json) note(`The packages are in ${dir}. Install all four on every peer.`);
}

export async function runChaincode(options: ChaincodeOptions): Promise<void> {
  refuseEmpty(options);
  const operatorMspId = mspIdArgument(options.operatorMspId, '--operator-msp-id');
  const packages = readPackages(options.packages);
  const dialled = byChannel((role) => packages[role].address);
  const addresses = listenAddresses(options.listen, dialled);
  const endpoints = byChannel((role) => ({
    address: addresses[role],
    packageId: packages[role].packageId,
  }));

  // The shim logs to the console, and stdout is for results.
  globalThis.console = new Console(process.stderr);
  const stopping = stopSignal();
  const server = await serveChaincode({
    endpoints,
    operatorMspId,
    tls: { certFile: options.tlsCert, keyFile: options.tlsKey, clientCaFile: options.tlsClientCa },
    bulk: options.bulk !== 'off',
  });
  printResult(
    options,
    { endpoints },
    ...Object.values(endpoints).map(({ address, packageId }) => `${address}  ${packageId}`),
    { text: 'The chaincode server is ready. Ctrl-C stops it.', style: 'good' },
  );
  await stopping;
  server.close();
}

export async function init(options: InitFlags & GlobalOptions): Promise<void> {
  const settings = initOptions(options);
  // It loads the contracts, which the chaincode server must do only once it has set the log level.
  const { asOperator, openMarket } = await import('../../network/fabric/market-address.js');
  const { upgradeMarket } = await import('../../network/market/index.js');
  const onProgress = progressReporter(options);
  const upgraded = await asOperator(
    settings,
    'The upgrade did not finish, and is safe to run again',
    ({ ledger }) => upgradeMarket(ledger, onProgress),
  );
  const market = await openMarket(settings, settings);

  const adminTokenFile = existsSync(settings.tokenFile) ? resolve(settings.tokenFile) : null;
  const wasOpen = upgraded ? 'has been upgraded' : 'was already open, and nothing was changed';
  const headline = market.isNew ? 'is open' : wasOpen;
  printResult(
    options,
    { ...market, upgraded, adminTokenFile },
    { text: `The market ${market.network} ${headline}.`, style: 'good' },
    `It takes gateways of ${market.submitters.join(', ')}.`,
    ...(market.isNew ? [`The admin's token is in ${adminTokenFile}`] : []),
  );
}

// The program that the launcher runs beside each peer: `node main.js SETTINGS.json`.
import { readFileSync } from 'node:fs';
import { serveChaincode } from './serve';
import type { ChaincodeServerSettings } from './settings';

async function main(settingsFile: string | undefined): Promise<void> {
  if (settingsFile === undefined) throw new Error('Name the file that holds the settings.');
  const settings = JSON.parse(readFileSync(settingsFile, 'utf8')) as ChaincodeServerSettings;
  await serveChaincode(settings);
  for (const { packageId, address } of Object.values(settings.endpoints)) {
    console.log(`Serving ${packageId} on ${address}`);
  }
}

main(process.argv[2]).catch((error: unknown) => {
  // The shim logs unhandled errors and carries on, which would look like a start that hangs.
  console.error(error);
  process.exit(1);
});

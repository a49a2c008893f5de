// The program that the launcher runs beside each peer: `node main.js SETTINGS.json CODE_HASH`.
import { readFileSync } from 'node:fs';
import { chaincodeHash } from './code-hash';
import { serveChaincode } from './serve';
import type { ChaincodeServerSettings } from './settings';

async function main(settingsFile?: string, codeHash?: string): Promise<void> {
  if (settingsFile === undefined) throw new Error('Name the file that holds the settings.');
  // A restart after an update of the program must not run new rules under the approval of the old.
  if (codeHash !== chaincodeHash()) {
    throw new Error('HyperPubSub has other rules than it had at `network up`. Run that again.');
  }
  const settings = JSON.parse(readFileSync(settingsFile, 'utf8')) as ChaincodeServerSettings;
  await serveChaincode(settings);
  for (const { packageId, address } of Object.values(settings.endpoints)) {
    console.log(`Serving ${packageId} on ${address}`);
  }
}

main(process.argv[2], process.argv[3]).catch((error: unknown) => {
  // The shim logs unhandled errors and carries on, which would look like a start that hangs.
  console.error(error);
  process.exit(1);
});

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { byChannel, CHANNELS, type Channel } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { parseJson, writePrivate } from '../network-folder';
import { chaincodeHash } from './code-hash';
import { packageChaincode } from './package';
import { readCertificate, readKeyPair, type KeyPairFiles } from './tls-files';

/** All that a chaincode server needs of the packages. Unlike them, it never holds a key. */
const MANIFEST_FILE = 'packages.json';

const Listed = z.object({ packageId: z.string(), address: z.string() });
const Manifest = z.object({ codeHash: z.string(), packages: z.object(byChannel(() => Listed)) });
type Listed = z.infer<typeof Listed>;

export interface PackageSettings {
  addresses: Record<Channel, string>;
  /** The CA of the chaincode server's certificate. */
  caFile: string;
  /** What a peer presents to a server that asks for a client certificate. */
  client?: KeyPairFiles | undefined;
}

/** Writes `<role>.tar.gz` for each chaincode, for Fabric's own ccaas builder. */
export async function writePackageFolder(
  dir: string,
  { addresses, caFile, client }: PackageSettings,
): Promise<Record<Channel, Listed & { file: string }>> {
  const tls = { rootCert: readCertificate(caFile), client: client && readKeyPair(client) };
  const codeHash = chaincodeHash();
  const fileOf = (role: Channel): string => join(dir, `${role}.tar.gz`);

  const packages = byChannel((role) => ({ packageId: '', address: addresses[role] }));
  for (const role of CHANNELS) {
    const made = await packageChaincode(role, { ...tls, address: addresses[role] }, codeHash);
    writePrivate(fileOf(role), made.bytes);
    packages[role].packageId = made.packageId;
  }
  writePrivate(join(dir, MANIFEST_FILE), JSON.stringify({ codeHash, packages }, null, 2) + '\n');
  return byChannel((role) => ({ ...packages[role], file: fileOf(role) }));
}

/** A package holds no code, so only this check ties the rules that run to those approved. */
export function readPackages(dir: string): Record<Channel, Listed> {
  const file = join(dir, MANIFEST_FILE);
  if (!existsSync(file)) {
    throw new SetupError(`There is no ${file}. \`hyperpubsub network package\` writes it.`);
  }
  const manifest = Manifest.safeParse(parseJson(readFileSync(file, 'utf8'))).data;
  if (!manifest) throw new SetupError(`${file} is damaged. Make the packages again.`);
  if (manifest.codeHash !== chaincodeHash()) {
    throw new SetupError(
      `The packages in ${dir} were made by a HyperPubSub with other rules. Run that version, or make new packages and deploy them as an upgrade.`,
    );
  }
  return manifest.packages;
}

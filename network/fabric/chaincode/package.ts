import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import type { Channel } from '../../../protocol/channels';
import { sha256Hex } from '../../../protocol/hashing';
import { chaincodeHash } from './code-hash';

/** How a peer reaches a chaincode server. Certificates and keys are PEM text. */
export interface ChaincodeConnection {
  /** `host:port`, or a template such as `{{.trades}}` that each peer's builder fills in. */
  address: string;
  /** The CA of the server's certificate. */
  rootCert: string;
  /** What the peer presents to a server that asks for a client certificate. */
  client?: { cert: string; key: string };
}

export interface ChaincodePackage {
  label: string;
  packageId: string;
  /** The `.tar.gz` that `peer lifecycle chaincode install` takes. */
  bytes: Buffer;
}

/** The file in a package that says which of the four chaincodes it stands for. */
export const ROLE_FILE = 'role';

const GZIP_SYSTEM_OFFSET = 9;
const GZIP_SYSTEM_UNKNOWN = 255;

/** The `connection.json` that Fabric reads for chaincode as a service. */
export function connectionJson({ address, rootCert, client }: ChaincodeConnection): string {
  return JSON.stringify({
    address,
    dial_timeout: '3s',
    tls_required: true,
    root_cert: rootCert,
    client_auth_required: client !== undefined,
    client_cert: client?.cert,
    client_key: client?.key,
  });
}

/** Makes a `ccaas` package. The same code and connection always give the same package id. */
export async function packageChaincode(
  channel: Channel,
  connection: ChaincodeConnection,
  codeHash: string = chaincodeHash(),
): Promise<ChaincodePackage> {
  const label = `hyperpubsub-${channel}_${codeHash.slice(0, 16)}`;
  const bytes = await tarGz({
    'metadata.json': JSON.stringify({ type: 'ccaas', label }),
    'code.tar.gz': await tarGz({
      'connection.json': connectionJson(connection),
      [ROLE_FILE]: channel,
    }),
  });
  const packageId = `${label}:${sha256Hex(bytes)}`;
  return { label, packageId, bytes };
}

async function tarGz(files: Record<string, string | Buffer>): Promise<Buffer> {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) {
    archive.entry({ name, mode: 0o644, mtime: new Date(0) }, content);
  }
  archive.finalize();
  const chunks: Buffer[] = [];
  for await (const chunk of archive) chunks.push(chunk as Buffer);

  // Stored, not compressed: zlib's output varies with its version and the processor, and its
  // header with the operating system.
  const bytes = gzipSync(Buffer.concat(chunks), { level: 0 });
  bytes[GZIP_SYSTEM_OFFSET] = GZIP_SYSTEM_UNKNOWN;
  return bytes;
}

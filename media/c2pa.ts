import { readFile } from 'node:fs/promises';
import { type ContentCredentials, NO_CREDENTIALS } from '../protocol/asset';
import { LIMITS } from '../protocol/limits';
import { cut, printable } from './text/characters';
import type { Photo } from './types';

/** The part of the library's report that is read. */
interface Report {
  validation_state?: 'Invalid' | 'Valid' | 'Trusted';
  validation_status?: { code: string }[];
  active_manifest: string;
  manifests: Record<string, { signature_info?: { issuer?: string; common_name?: string } }>;
}

/** Failures that say nothing of a change: of certificates, of time stamps, or of this library. */
const INCONCLUSIVE = /^(signingCredential|timeStamp|algorithm)\.|outsideValidity|inaccessible/i;

/** Validates a photo's C2PA manifest, off line. `trustAnchors` are certificates in PEM. */
export async function checkCredentials(
  { path, format }: Photo,
  trustAnchors: string | undefined,
): Promise<ContentCredentials> {
  const { initSync, WasmReader } = await import('@contentauth/c2pa-wasm');
  initSync({ module: await readFile(require.resolve('@contentauth/c2pa-wasm/c2pa.wasm')) });
  const settings = JSON.stringify({
    verify: { remote_manifest_fetch: false, ocsp_fetch: false },
    core: { allowed_network_hosts: [] },
    ...(trustAnchors !== undefined && { trust: { trust_anchors: trustAnchors } }),
  });
  const bytes = await readFile(path);
  let report: Report;
  try {
    const reader = await WasmReader.fromBytes(`image/${format}`, bytes, settings);
    report = JSON.parse(reader.json()) as Report;
    reader.free();
  } catch {
    // The manifest is kept elsewhere, or cannot be read.
    return { ...NO_CREDENTIALS, state: 'unconfirmed' };
  }
  const { issuer, common_name: name } =
    report.manifests[report.active_manifest]?.signature_info ?? {};
  const signer = cut(printable(issuer ?? name ?? '').trim(), LIMITS.detailLength);
  const { validation_state: verdict = 'Invalid', validation_status: failures = [] } = report;
  const failed = failures.every(({ code }) => INCONCLUSIVE.test(code)) ? 'unconfirmed' : 'altered';
  const state = verdict === 'Invalid' ? failed : 'intact';
  return { state, signer: signer || null, trusted: verdict === 'Trusted' };
}

import { X509Certificate } from 'node:crypto';
import { SetupError } from '../../protocol/setup-error';

export interface Root {
  role: 'operator' | 'witness';
  mspId: string;
  certificate: X509Certificate;
}

const LABELLED =
  /^(operator|witness):[ \t]*(\S+)\s+(-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----)/gim;

/** PEM allows text between certificates, so other tools can read the file too. */
export function formatRoots(roots: readonly Root[]): string {
  return roots
    .map(({ role, mspId, certificate }) => `${role}: ${mspId}\n${certificate.toString()}`)
    .join('\n');
}

export function parseRoots(text: string, file: string): Root[] {
  const found = [...text.matchAll(LABELLED)];
  const roots = found.map(([, role = '', mspId = '', pem = '']): Root => {
    try {
      const certificate = new X509Certificate(pem);
      return {
        role: role.toLowerCase() === 'operator' ? 'operator' : 'witness',
        mspId,
        certificate,
      };
    } catch (cause) {
      throw new SetupError(`The certificate of ${mspId} in ${file} is damaged.`, { cause });
    }
  });
  const isWhole = text.split('BEGIN CERTIFICATE').length - 1 === roots.length;
  if (isWhole && roots.some(({ role }) => role === 'operator')) return roots;
  throw new SetupError(
    `${file} is not a market's roots.pem. That has the operator's root certificate and each witness's, each under a line "operator: MSP_ID" or "witness: MSP_ID".`,
  );
}

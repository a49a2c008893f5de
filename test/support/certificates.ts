import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export interface Certified {
  /** Paths of files in PEM. */
  cert: string;
  key: string;
}

/** Makes an authority, or with `issuer` a certificate from it for `names`. It needs `openssl`. */
export function certify(
  dir: string,
  name: string,
  issuer?: Certified,
  names = 'IP:127.0.0.1',
): Certified {
  const made = { cert: join(dir, `${name}.crt`), key: join(dir, `${name}.key`) };
  const leaf = issuer && [
    ...['-CA', issuer.cert, '-CAkey', issuer.key],
    ...['-addext', 'basicConstraints=CA:FALSE', '-addext', `subjectAltName=${names}`],
  ];
  execFileSync(
    'openssl',
    [
      ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'],
      ...['-days', '2', '-subj', `/CN=${name}`, '-keyout', made.key, '-out', made.cert],
      ...(leaf ?? []),
    ],
    { stdio: 'pipe' },
  );
  return made;
}

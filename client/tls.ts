import { firstCertificate, requirePair } from '../protocol/pem';
import { SetupError } from '../protocol/setup-error';
import type { TlsOptions } from './options';

const UNTRUSTED =
  'its certificate is not from a trusted authority. Name that authority with --gateway-ca (in the library, tls.ca)';
const NEEDS_CERTIFICATE =
  'a client certificate, from --client-cert and --client-key (in the library, tls.cert and tls.key)';

const REASONS: Record<string, string> = {
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNTRUSTED,
  CERT_SIGNATURE_FAILURE: UNTRUSTED,
  CERT_HAS_EXPIRED: 'its certificate has expired',
  ERR_TLS_CERT_ALTNAME_INVALID: 'its certificate is for another host name',
  ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED: `it needs ${NEEDS_CERTIFICATE}`,
  ERR_SSL_TLSV1_ALERT_UNKNOWN_CA: 'it does not accept this client certificate',
};

/** Why a handshake failed, if that is what `error` says. No request was then taken. */
export function handshakeFailure({
  code = '',
  message,
}: NodeJS.ErrnoException): string | undefined {
  if (message.includes('wrong version number')) return 'it does not speak TLS; try http://';
  if (message.includes('alert handshake failure')) {
    return `it refused the handshake, and may need ${NEEDS_CERTIFICATE}`;
  }
  return REASONS[code];
}

/** @throws SetupError now, for what would otherwise look like a fault of every gateway. */
export function checkedTls({ ca, cert, key }: TlsOptions = {}): TlsOptions {
  if (ca !== undefined) firstCertificate({ name: 'tls.ca', text: ca.toString() });
  if (cert !== undefined && key !== undefined) {
    requirePair(
      { name: 'tls.cert', text: cert.toString() },
      { name: 'tls.key', text: key.toString() },
    );
  } else if (cert !== undefined || key !== undefined) {
    throw new SetupError('tls.cert and tls.key go together. Give both or neither.');
  }
  return { ca, cert, key };
}

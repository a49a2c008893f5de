import './quiet-logger';

import type { Channel, Client, Endpoint, IdentityContext } from 'fabric-common';
import type { ServiceAction, ServiceEndpoint } from 'fabric-common';
import { Gateway, type X509Identity } from 'fabric-network';
import { LedgerError, type LedgerFailure } from '../../../ledger';
import { messageOf } from '../../../../support/errors';
import type { LinkSettings } from '../peer-link';
import type { NodeAddress } from '../profile';

/**
 * One identity's use of the SDK. The links work with its channels rather than its `Contract`,
 * which picks peers itself, does not say whether a failed transaction was sent for ordering, and
 * reports failures only in words.
 */
export class Session {
  private readonly endpoints: ServiceEndpoint[] = [];
  private closed = false;

  private constructor(
    readonly settings: LinkSettings,
    readonly client: Client,
    private readonly identity: IdentityContext,
  ) {}

  static async open(settings: LinkSettings): Promise<Session> {
    const { mspId, certificate, privateKey } = settings.credentials;
    const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
    const identity: X509Identity = {
      type: 'X.509',
      mspId,
      credentials: { certificate, privateKey: pem },
    };
    // Given the profile, it would wait here for every node that is down.
    const gateway = new Gateway();
    await gateway.connect({}, { identity, discovery: { enabled: false } });
    // The context exists once connected, and carries the client, though its type omits that.
    const context = gateway.identityContext as IdentityContext & { client: Client };
    const { clientTls } = settings;
    if (clientTls) context.client.setTlsClientCertAndKey(clientTls.certificate, clientTls.key);
    return new Session(settings, context.client, context);
  }

  channel(name: string): Channel {
    return this.client.getChannel(name);
  }

  /** Builds a message as this identity and signs it. */
  sign(action: ServiceAction, build: (identity: IdentityContext) => Buffer): void {
    action.sign(this.settings.credentials.sign(build(this.identity)));
  }

  endpointOf({ address, tlsCa, grpcOptions }: NodeAddress): Endpoint {
    const hostName = grpcOptions['grpc.ssl_target_name_override'];
    return this.client.newEndpoint({
      ...grpcOptions,
      url: `${tlsCa === undefined ? 'grpc' : 'grpcs'}://${address}`,
      pem: tlsCa,
      'ssl-target-name-override': hostName?.toString(),
      'grpc-wait-for-ready-timeout': this.settings.deadlines.heightMs,
    });
  }

  /**
   * Connects on first use, once for all callers: the SDK's own check would let each of them close
   * the others' attempt. After that gRPC reconnects by itself, and fails at once meanwhile.
   */
  lazily<T extends ServiceEndpoint>(service: T, node: NodeAddress): () => Promise<T> {
    service.setEndpoint(this.endpointOf(node));
    this.endpoints.push(service);
    let connecting: Promise<boolean> | undefined;
    return async () => {
      if (!this.closed && (await (connecting ??= service.checkConnection()))) return service;
      connecting = undefined;
      throw new Error(`cannot connect to ${node.address}`);
    };
  }

  close(): void {
    this.closed = true;
    for (const endpoint of this.endpoints) endpoint.disconnect();
  }
}

export function failureAt(node: string, failure: LedgerFailure, error: unknown): LedgerError {
  return new LedgerError(failure, `${node}: ${messageOf(error)}`, { cause: error });
}

import type { Channel } from '../../../protocol/channels';

export interface ChaincodeEndpoint {
  /** `host:port` to listen on. A peer does not say which chaincode it wants, so each has its own. */
  address: string;
  /** The id under which the peer installed this chaincode's package. */
  packageId: string;
}

export interface ChaincodeServerSettings {
  endpoints: Record<Channel, ChaincodeEndpoint>;
  /** The organisation whose admin may run `Init`. It must be the same on every peer. */
  operatorMspId: string;
  /** PEM files. With `clientCaFile`, only a peer with a certificate from that CA may connect. */
  tls: { certFile: string; keyFile: string; clientCaFile?: string };
  /** Whether to use bulk state calls where the peer offers them. The default is to use them. */
  bulk?: boolean;
}

export interface ChaincodeServer {
  close(): void;
}

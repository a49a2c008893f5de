import { X509Certificate } from 'node:crypto';
import { z } from 'zod';
import { PublicKey } from '../../protocol/account';
import { byChannel, type Channel } from '../../protocol/channels';
import { ShortId } from '../../protocol/scalars';
import type { Context } from './contract-api';

const FabricName = z.string().regex(/^[\w.-]{1,100}$/, 'must be a Fabric name');

/** The argument of `Init`. It is the same on all four channels. */
export const Genesis = z.strictObject({
  network: ShortId,
  names: z.strictObject(
    byChannel(() => z.strictObject({ channel: FabricName, chaincode: FabricName })),
  ),
  submitters: z.array(FabricName).min(1).max(50),
  adminKey: PublicKey,
});
export type Genesis = z.infer<typeof Genesis>;

/** The peer has already checked the certificate against its MSP, whose node OUs mark admins. */
export function assertOperatorAdmin(ctx: Context, operatorMspId: string, name: string): void {
  // Not `toLegacyObject`: on Node.js 20 it loads part of `tls` out of order, and breaks all TLS.
  const { subject } = new X509Certificate(ctx.clientIdentity.getIDBytes());
  // Within a value, both separators are escaped.
  const isAdmin = subject.split(/\n| \+ /).includes('OU=admin');
  if (!isAdmin || ctx.clientIdentity.getMSPID() !== operatorMspId) {
    throw new Error(`Only an admin identity of ${operatorMspId} may run ${name}`);
  }
}

export function assertOwnChannel(ctx: Context, named: { channel: string }, role: Channel): void {
  if (named.channel !== ctx.stub.getChannelID()) {
    throw new Error(`The genesis puts ${role} on another channel than this one`);
  }
}

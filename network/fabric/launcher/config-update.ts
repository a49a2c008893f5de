import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { common } from '@hyperledger/fabric-protos';
import type { Channel } from '../../../protocol/channels';
import { withTempFolder } from '../../../support/temp-folder';
import { ChannelConfig, subgroup } from '../channel/config';
import { filled, present } from '../channel/message';
import { writeIdentity } from '../channel/members';
import { signatureOn } from '../channel/transaction';
import { type Credentials, readCredentials } from '../connector/identity';
import { mspIdOf, type NetworkFolder, ORDERER_MSP_ID } from '../network-folder';
import { adminMaterial } from './certificates';
import { first, type Launch } from './launch';

/** Changes the root group of a copy of `before`. */
export type Edit = (root: common.ConfigGroup, before: ChannelConfig) => void;

const NONCE_BYTES = 24;

/** `undefined` if the edit changes nothing. */
export function edited(before: ChannelConfig, edit: Edit): ChannelConfig | undefined {
  const config = common.Config.deserializeBinary(before.bytes);
  const unchanged = config.serializeBinary();
  edit(present(config.getChannelGroup()), before);
  const bytes = config.serializeBinary();
  return Buffer.compare(bytes, unchanged) === 0 ? undefined : new ChannelConfig(bytes);
}

/** Gives a `ConfigUpdate`. Every party gets the same bytes, so only signatures need to travel. */
export function computeUpdate(
  launch: Launch,
  role: Channel,
  before: ChannelConfig,
  after: ChannelConfig,
): Promise<Uint8Array> {
  return withTempFolder(async (dir) => {
    writeFileSync(join(dir, 'before'), before.bytes);
    writeFileSync(join(dir, 'after'), after.bytes);
    await launch.run('configtxlator', [
      ...['compute_update', '--channel_id', launch.plan.names[role].channel],
      ...['--original', join(dir, 'before'), '--updated', join(dir, 'after')],
      ...['--output', join(dir, 'update')],
    ]);
    // Go writes the entries of a map in any order, and this library sorts them.
    const update = common.ConfigUpdate.deserializeBinary(readFileSync(join(dir, 'update')));
    requireNewWitnesses(update, before, after);
    return update.serializeBinary();
  });
}

/**
 * A policy names a witness only by its MSP id. If the update did not need it to be a member, the
 * operator could leave it out, and give that id to an organisation of her own among the orderers.
 */
function requireNewWitnesses(
  update: common.ConfigUpdate,
  before: ChannelConfig,
  after: ChannelConfig,
): void {
  for (const name of after.witnesses.filter((each) => !before.witnesses.includes(each))) {
    const version = subgroup(subgroup(before.root, 'Application'), name).getVersion();
    const needed = subgroup(present(update.getReadSet()), 'Application').getGroupsMap();
    needed.set(name, filled(new common.ConfigGroup(), { version }));
  }
}

export function adminOf(folder: NetworkFolder): Credentials {
  const mspDir = adminMaterial(folder, 'peers').msp;
  return readCredentials({ mspId: mspIdOf(folder.readPlan()), mspDir });
}

export function signUpdate(update: Uint8Array, admin: Credentials): common.ConfigSignature {
  const header = filled(new common.SignatureHeader(), {
    creator: writeIdentity(admin.mspId, admin.certificate),
    nonce: randomBytes(NONCE_BYTES),
  }).serializeBinary();
  return filled(new common.ConfigSignature(), {
    signatureHeader: header,
    signature: admin.sign(Buffer.concat([header, update])),
  });
}

/** Those of `consents` that are for this update, and those of every admin in the founder's folder. */
export function signaturesFor(
  { folder }: Launch,
  config: ChannelConfig,
  update: Uint8Array,
  consents: readonly common.ConfigSignature[],
): common.ConfigSignature[] {
  const mspDir = adminMaterial(folder, 'orderers').msp;
  const admins = [
    readCredentials({ mspId: ORDERER_MSP_ID, mspDir }),
    ...[folder, ...folder.localWitnesses()].map(adminOf),
  ];
  return [...admins.map((admin) => signUpdate(update, admin)), ...consents].filter(
    (signature) => config.signers([signatureOn(update, signature)]).length > 0,
  );
}

/** Makes the same edit on several channels at once. */
export async function updateChannels(
  launch: Launch,
  roles: readonly Channel[],
  edit: Edit,
  consents: readonly common.ConfigSignature[] = [],
): Promise<void> {
  await Promise.all(roles.map((role) => updateChannel(launch, role, edit, consents)));
}

/** Makes an edit on one channel, and returns once this machine's first peer shows it. */
export function updateChannel(
  launch: Launch,
  role: Channel,
  edit: Edit,
  consents: readonly common.ConfigSignature[] = [],
): Promise<void> {
  // It succeeds only on finding nothing to do, so the try after an update is what confirms it.
  return launch.until(first(launch.plan.peers).name, `update ${role}`, async () => {
    if (await sendUpdate(launch, role, edit, consents))
      throw new Error('the update is not in force');
  });
}

/** Resolves to whether there was anything to send. */
export async function sendUpdate(
  launch: Launch,
  role: Channel,
  edit: Edit,
  consents: readonly common.ConfigSignature[],
): Promise<boolean> {
  const { channel } = launch.plan.names[role];
  const before = await launch.config(role);
  const after = edited(before, edit);
  if (!after) return false;
  const update = await computeUpdate(launch, role, before, after);
  const content = filled(new common.ConfigUpdateEnvelope(), {
    configUpdate: update,
    signaturesList: signaturesFor(launch, before, update, consents),
  });
  const header = filled(new common.ChannelHeader(), {
    channelId: channel,
    type: common.HeaderType.CONFIG_UPDATE,
  });
  const payload = filled(new common.Payload(), {
    header: filled(new common.Header(), { channelHeader: header.serializeBinary() }),
    data: content.serializeBinary(),
  });
  await withTempFolder(async (dir) => {
    const file = join(dir, 'envelope');
    writeFileSync(
      file,
      filled(new common.Envelope(), { payload: payload.serializeBinary() }).serializeBinary(),
    );
    const to = ['--channelID', channel, ...launch.ordererFlags()];
    await launch.peerCommand(['channel', 'update', '--file', file, ...to]);
  });
  return true;
}

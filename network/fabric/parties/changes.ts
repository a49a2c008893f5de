// The changes to the channels that need the witnesses. Each party works them out for itself.
import { X509Certificate } from 'node:crypto';
import { common } from '@hyperledger/fabric-protos';
import { SetupError } from '../../../protocol/setup-error';
import { type Channel, CHANNELS } from '../../../protocol/channels';
import { type ChannelConfig, majorityOf, subgroup } from '../channel/config';
import { signatureOn } from '../channel/transaction';
import {
  addOrganisation,
  type Newcomer,
  removeOrganisation,
  setWitnesses,
} from '../launcher/config-edits';
import { adminOf, computeUpdate, type Edit, edited } from '../launcher/config-update';
import { signaturesFor, signUpdate, updateChannels } from '../launcher/config-update';
import { first, type Launch } from '../launcher/launch';
import { addressOf, channelsFor } from '../network-folder';
import { type Consent, EXCHANGE_FORMAT, type JoinRequest, keep } from './exchange';

export type PartyRequest = Exclude<JoinRequest, { role: 'operator' }>;

export interface Change {
  channels: readonly Channel[];
  edit: Edit;
}

export function newcomerIn({ name, roots, host, peers }: PartyRequest): Newcomer {
  return { name, roots, address: addressOf({ host }, { port: first(peers) }) };
}

/** A request must not pass for a member, nor bring a member's root in under a second name. */
export function checkNameAndRoot(config: ChannelConfig, request: PartyRequest): void {
  const { publicKey } = new X509Certificate(request.roots.signing);
  for (const [mspId, { membership }] of config.organisations) {
    const hasRoot = membership.roots.some((root) => root.publicKey.equals(publicKey));
    if (hasRoot === (mspId === request.name)) continue;
    throw new SetupError(
      hasRoot
        ? `The request has the keys of ${mspId}, a member, under another name.`
        : `The request has the name of ${mspId}, a member, with other keys.`,
    );
  }
}

/** Lets a party read. It counts in no policy yet, so nothing waits for it. */
export function entry(request: PartyRequest): Change {
  const { name, role } = request;
  return {
    channels: channelsFor(role),
    edit(root, before) {
      if (!before.organisations.has(name)) addOrganisation(root, newcomerIn(request));
      setWitnesses(root, before.witnesses);
    },
  };
}

export function promotion(name: string): Change {
  return {
    channels: CHANNELS,
    edit: (root, before) => setWitnesses(root, [...new Set([...before.witnesses, name])]),
  };
}

export function removal(name: string): Change {
  return {
    channels: CHANNELS,
    edit(root, before) {
      if (!before.organisations.has(name)) return;
      removeOrganisation(root, name);
      setWitnesses(
        root,
        before.witnesses.filter((each) => each !== name),
      );
    },
  };
}

/** On a witness's machine: signs changes that follow one another, and gives the file. */
export async function consentTo(
  launch: Launch,
  subject: string,
  changes: Change[],
): Promise<string> {
  const admin = adminOf(launch.folder);
  const signatures: string[] = [];
  for (const role of CHANNELS) {
    let before = await launch.config(role);
    for (const { edit } of changes.filter(({ channels }) => channels.includes(role))) {
      const after = edited(before, edit);
      if (!after) continue;
      const signature = signUpdate(await computeUpdate(launch, role, before, after), admin);
      signatures.push(Buffer.from(signature.serializeBinary()).toString('base64'));
      before = edited(after, raiseVersion) ?? after;
    }
  }
  if (signatures.length === 0) throw new SetupError('The channels are as that would make them.');
  const name = `${admin.mspId}-${subject}`;
  return keep(launch.folder, { kind: 'consent', format: EXCHANGE_FORMAT, name, signatures }).file;
}

/** As Fabric does when a group gains a member. A later update must name the new version. */
function raiseVersion(root: common.ConfigGroup): void {
  const application = subgroup(root, 'Application');
  application.setVersion(application.getVersion() + 1);
}

/** On the founding machine. Nothing is changed unless every channel has enough signatures. */
export async function makeChange(
  launch: Launch,
  { channels, edit }: Change,
  consents: readonly Consent[],
): Promise<void> {
  const given = consents.flatMap(readSignatures);
  for (const role of channels) {
    const before = await launch.config(role);
    const after = edited(before, edit);
    if (!after) continue;
    const update = await computeUpdate(launch, role, before, after);
    const signatures = signaturesFor(launch, before, update, given);
    const signers = before.signers(signatures.map((each) => signatureOn(update, each)));
    if (before.allows('/Channel/Application/Admins', signers)) continue;
    const { witnesses } = before;
    const others = witnesses.filter((name) => !signers.some(({ mspId }) => mspId === name));
    throw new SetupError(
      `This needs the consent of ${majorityOf(witnesses.length)} of ${witnesses.length} witnesses, and lacks that of ${others.join(', ')}. A witness runs the same command on its machine, and sends you a file to name here. A consent lapses when another party joins or leaves.`,
    );
  }
  await updateChannels(launch, channels, edit, given);
}

function readSignatures({ name, signatures }: Consent): common.ConfigSignature[] {
  try {
    return signatures.map((each) => {
      const signature = common.ConfigSignature.deserializeBinary(Buffer.from(each, 'base64'));
      common.SignatureHeader.deserializeBinary(signature.getSignatureHeader_asU8());
      return signature;
    });
  } catch (cause) {
    throw new SetupError(`The consent ${name} is damaged.`, { cause });
  }
}

import { isDeepStrictEqual } from 'node:util';
import type { Channel } from '../../../protocol/channels';
import { messageOf } from '../../../support/errors';
import { type ChannelConfig, subgroup } from '../channel/config';
import { entriesOf } from '../channel/message';
import { Endorser } from '../connector/endorser';
import { type NodeAddress, peersOf } from '../connector/profile';
import { firstExpiry } from '../launcher/certificates';
import { writeRoots } from '../launcher/client-files';
import { addOrganisation, MOD_POLICY, setWitnesses } from '../launcher/config-edits';
import { type Edit, edited } from '../launcher/config-update';
import { Deployment, type WaitingUpgrade } from '../launcher/deployment';
import { first, Launch } from '../launcher/launch';
import { runningProcess } from '../launcher/processes';
import {
  addressOf,
  channelsFor,
  isOperators,
  MARKET_MSP_ID,
  NetworkFolder,
} from '../network-folder';
import { newcomerIn } from './changes';
import { kept } from './exchange';

export interface PartyStatus {
  name: string;
  /** `joining` is a witness that the operator does not count on yet. */
  role: 'operator' | 'witness' | 'joining' | 'reader';
  /** When its root certificate does. */
  expiresAt: string;
  /** A height is null if the peer does not answer. */
  peers: { address: string; heights: Partial<Record<Channel, number | null>> }[];
}

export interface Survey {
  /** The first of this machine's own. */
  certificatesExpireAt: string | null;
  /** Empty unless this machine's first peer answers. */
  parties: PartyStatus[];
  upgrade: WaitingUpgrade | null;
  cautions: string[];
}

const EXPIRY_NOTICE_MS = 90 * 86_400_000;

/** How the market stands, as one machine's own peer and the others' answers show it. Renews `roots.pem`. */
export function surveyParties(dir: string): Promise<Survey> {
  return new Launch(new NetworkFolder(dir)).during(async (launch) => {
    const { folder, plan } = launch;
    const survey: Survey = { certificatesExpireAt: null, parties: [], upgrade: null, cautions: [] };
    try {
      survey.certificatesExpireAt = firstExpiry(folder, plan);
      if (plan.party && !kept(folder, 'welcome', plan.party.name)) {
        survey.cautions.push('It has not joined yet, and first needs `hyperpubsub network join`.');
      }
      if (!runningProcess(folder, first(plan.peers).name)) return survey;
      const configs = await Promise.all(launch.channels.map((role) => launch.config(role)));
      writeRoots(folder, first(configs));
      survey.parties = await partiesOn(launch, configs);
      const { witnesses } = first(configs);
      survey.cautions = [
        ...quorumCautions(witnesses.length),
        ...(await doubts(launch, configs)),
        ...isolation(survey),
        ...expiries(survey),
      ];
      if (witnesses.length > 0) survey.upgrade = await (await Deployment.of(launch)).waiting();
    } catch (error) {
      survey.cautions.push(`Not all could be looked at: ${messageOf(error)}`);
    }
    return survey;
  });
}

export function quorumCautions(witnesses: number): string[] {
  if (witnesses === 1) {
    return [
      'With one witness, trading stops while it is away, and it cannot be removed without its consent. Trading outlives a lost witness with two, and a dead one can be voted out with three.',
    ];
  }
  if (witnesses === 2) {
    return [
      'With two witnesses, trading outlives the loss of one, but upgrades and removals need both. A dead one can be voted out with three.',
    ];
  }
  return [];
}

async function partiesOn(launch: Launch, configs: ChannelConfig[]): Promise<PartyStatus[]> {
  const { plan, channels } = launch;
  const photos = first(configs.slice(channels.indexOf('photos')));
  const trades = configs[channels.indexOf('trades')];
  const operatorsPeers = [
    ...(isOperators(plan.party?.role) ? plan.peers.map((peer) => addressOf(plan, peer)) : []),
    ...plan.elsewhere.peers.map(({ address }) => address),
  ];
  const roleOf = (name: string): PartyStatus['role'] => {
    if (name === MARKET_MSP_ID) return 'operator';
    if (configs.every(({ witnesses }) => witnesses.includes(name))) return 'witness';
    return trades?.organisations.has(name) ? 'joining' : 'reader';
  };
  return Promise.all(
    [...photos.organisations].map(async ([name, { membership }]) => {
      const role = roleOf(name);
      const nodes = peersOf(photos, name, role === 'operator' ? operatorsPeers : undefined);
      const shared = role === 'reader' ? channelsFor(role) : channels;
      return {
        name,
        role,
        expiresAt: new Date(first(membership.roots).validTo).toISOString(),
        peers: await Promise.all(nodes.map((node) => heightsOf(launch, node, shared))),
      };
    }),
  );
}

async function heightsOf(
  launch: Launch,
  node: NodeAddress,
  channels: readonly Channel[],
): Promise<PartyStatus['peers'][number]> {
  const endorser = new Endorser(node, launch.linkSettings.clientTls);
  const asked = channels.map(async (role) => {
    const height = first(launch.links).height(launch.plan.names[role].channel, endorser);
    return [role, await height.catch(() => null)] as const;
  });
  const heights = Object.fromEntries(await Promise.all(asked));
  endorser.close();
  return { address: node.address, heights };
}

/** Until it had a witness, the operator wrote the channels' rules alone, and could have left a way round them. */
async function doubts(launch: Launch, configs: ChannelConfig[]): Promise<string[]> {
  const { folder, plan, channels } = launch;
  const request = plan.party && kept(folder, 'request', plan.party.name);
  if (request?.role !== 'witness') return [];
  const expected: Edit = (root, { witnesses }) => {
    addOrganisation(root, newcomerIn(request));
    setWitnesses(root, witnesses);
  };
  const follows = await (await Deployment.of(launch)).followsChannel();
  const unsound = channels.filter((_, index) => {
    const config = first(configs.slice(index));
    return (
      !follows[index] || edited(config, expected) !== undefined || !isAmendedOnlyByAdmins(config)
    );
  });
  if (unsound.length === 0) return [];
  return [
    `The rules of ${unsound.join(', ')} are NOT those that this witness expects, so the operator may be able to write there without a witness.`,
  ];
}

function isAmendedOnlyByAdmins(config: ChannelConfig): boolean {
  const { root } = config;
  const application = subgroup(root, 'Application');
  const partsOf = (group: typeof root): { getModPolicy(): string }[] => [
    group,
    ...entriesOf(group.getValuesMap()).map(([, value]) => value),
    ...entriesOf(group.getPoliciesMap()).map(([, policy]) => policy),
  ];
  const organisations = config.witnesses.map((name) => subgroup(application, name));
  const rootAdmins = root.getPoliciesMap().get(MOD_POLICY) ?? root;
  const parts = [root, rootAdmins, ...[application, ...organisations].flatMap(partsOf)];
  const [own, whole] = ['/Channel/Application', '/Channel'].map((path) =>
    config.rule(`${path}/${MOD_POLICY}`),
  );
  const needsBoth =
    whole !== undefined &&
    'need' in whole &&
    whole.need === whole.of.length &&
    whole.of.some((part) => isDeepStrictEqual(part, own));
  return needsBoth && parts.every((part) => part.getModPolicy() === MOD_POLICY);
}

/** A party that has been removed gets no more blocks, so its own ledger may never say so. */
function isolation({ parties }: Survey): string[] {
  const heights = parties
    .filter(({ role }) => role === 'operator')
    .flatMap(({ peers }) => peers.flatMap((peer) => Object.values(peer.heights)));
  if (heights.some((height) => height !== null)) return [];
  return [
    "None of the operator's peers answers, so the above may be old. They are out of reach, or this party has been removed.",
  ];
}

function expiries({ certificatesExpireAt, parties }: Survey): string[] {
  const ends = [{ name: 'this machine', expiresAt: certificatesExpireAt }, ...parties].filter(
    ({ expiresAt }) => expiresAt && Date.parse(expiresAt) < Date.now() + EXPIRY_NOTICE_MS,
  );
  return ends.map(({ name }) => `Certificates of ${name} expire within 90 days.`);
}

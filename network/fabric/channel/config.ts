import { common, msp, orderer, peer } from '@hyperledger/fabric-protos';
import { LRUCache } from 'lru-cache';
import { isSignedBy, type Member, Membership, readIdentity, type Signed } from './members';
import { organisationsIn, readRule, type Rule, satisfies } from './policy';
import { entriesOf, present } from './message';

/** A channel with a policy of this name has witnesses, and the policy names them. */
export const WITNESSES = 'Witnesses';
export const WITNESS_POLICY = `/Channel/Application/${WITNESSES}`;
export const ENDORSEMENT_POLICY = '/Channel/Application/Endorsement';

const X509_MSP = 0;
const { SIGNATURE, IMPLICIT_META } = common.Policy.PolicyType;
const { ANY, ALL, MAJORITY } = common.ImplicitMetaPolicy.Rule;
const KNOWN_IDENTITIES = 1000;

export interface Organisation {
  membership: Membership;
  /** Of its anchor peers, as `host:port`. */
  addresses: string[];
}

export function subgroup(group: common.ConfigGroup, name: string): common.ConfigGroup {
  return present(group.getGroupsMap().get(name));
}

export function valueIn(group: common.ConfigGroup, name: string): Uint8Array {
  return group.getValuesMap().get(name)?.getValue_asU8() ?? Buffer.of();
}

/** A channel's configuration at one time: who belongs to it, and whose signatures it asks for. */
export class ChannelConfig {
  readonly root: common.ConfigGroup;
  /** Those that have peers, by MSP id. */
  readonly organisations: ReadonlyMap<string, Organisation>;
  private readonly everyone: ReadonlyMap<string, Organisation>;
  private readonly known = new LRUCache<string, { member?: Member }>({ max: KNOWN_IDENTITIES });

  /** Takes a `common.Config`. */
  constructor(readonly bytes: Uint8Array) {
    this.root = present(common.Config.deserializeBinary(bytes).getChannelGroup());
    this.organisations = organisationsUnder(subgroup(this.root, 'Application'));
    const ordering = organisationsUnder(subgroup(this.root, 'Orderer'));
    this.everyone = new Map([...ordering, ...this.organisations]);
  }

  get witnesses(): string[] {
    const rule = this.rule(WITNESS_POLICY);
    return rule ? organisationsIn(rule) : [];
  }

  get isBft(): boolean {
    const value = valueIn(subgroup(this.root, 'Orderer'), 'ConsensusType');
    return orderer.ConsensusType.deserializeBinary(value).getType() === 'BFT';
  }

  get ordererAddresses(): string[] {
    return entriesOf(subgroup(this.root, 'Orderer').getGroupsMap()).flatMap(([, group]) =>
      common.OrdererAddresses.deserializeBinary(valueIn(group, 'Endpoints')).getAddressesList(),
    );
  }

  /** The members whose signatures hold, each once. */
  signers(signatures: readonly Signed[]): Member[] {
    const found = new Map<string, Member>();
    for (const signed of signatures) {
      const member = this.member(signed.identity);
      if (!member || !isSignedBy(member, signed)) continue;
      const { issuer, serialNumber } = member.certificate;
      found.set(`${member.mspId} ${issuer} ${serialNumber}`, member);
    }
    return [...found.values()];
  }

  /** `path` is as `/Channel/Application/Admins`. Nobody satisfies a policy that is not there. */
  allows(path: string, signers: readonly Member[]): boolean {
    const [group, name] = this.locate(path);
    return group !== undefined && allowedIn(group, name, signers);
  }

  /** With the policies that it refers to spelt out. */
  rule(path: string): Rule | undefined {
    const [group, name] = this.locate(path);
    return group && ruleIn(group, name);
  }

  private locate(path: string): [common.ConfigGroup | undefined, string] {
    const groups = path.split('/').slice(2);
    const name = groups.pop() ?? '';
    let group: common.ConfigGroup | undefined = this.root;
    for (const each of groups) group = group?.getGroupsMap().get(each);
    return [group, name];
  }

  private member(identity: Uint8Array): Member | undefined {
    const key = Buffer.from(identity).toString('latin1');
    let known = this.known.get(key);
    if (!known) {
      try {
        const { mspId, certificate } = readIdentity(identity);
        known = { member: this.everyone.get(mspId)?.membership.member(certificate) };
      } catch {
        // What is no certificate is nobody's.
        known = {};
      }
      this.known.set(key, known);
    }
    return known.member;
  }
}

function organisationsUnder(parent: common.ConfigGroup): Map<string, Organisation> {
  const found = new Map<string, Organisation>();
  for (const [, group] of entriesOf(parent.getGroupsMap())) {
    const wrapper = msp.MSPConfig.deserializeBinary(valueIn(group, 'MSP'));
    if (wrapper.getType() !== X509_MSP) continue;
    const config = msp.FabricMSPConfig.deserializeBinary(wrapper.getConfig_asU8());
    const anchors = peer.AnchorPeers.deserializeBinary(valueIn(group, 'AnchorPeers'));
    found.set(config.getName(), {
      membership: new Membership(config),
      addresses: anchors.getAnchorPeersList().map((each) => `${each.getHost()}:${each.getPort()}`),
    });
  }
  return found;
}

/** An implicit policy counts the subgroups whose own policy, of the name that it gives, is met. */
interface Implicit {
  need: number;
  groups: common.ConfigGroup[];
  name: string;
}

function policyIn(group: common.ConfigGroup, name: string): Rule | Implicit | undefined {
  const policy = group.getPoliciesMap().get(name)?.getPolicy();
  if (policy?.getType() === SIGNATURE) {
    return readRule(common.SignaturePolicyEnvelope.deserializeBinary(policy.getValue_asU8()));
  }
  if (policy?.getType() !== IMPLICIT_META) return undefined;
  const meta = common.ImplicitMetaPolicy.deserializeBinary(policy.getValue_asU8());
  const groups = entriesOf(group.getGroupsMap()).map(([, each]) => each);
  const needs = { [ANY]: 1, [ALL]: groups.length, [MAJORITY]: majorityOf(groups.length) };
  return { need: needs[meta.getRule()], groups, name: meta.getSubPolicy() };
}

function allowedIn(group: common.ConfigGroup, name: string, signers: readonly Member[]): boolean {
  const policy = policyIn(group, name);
  if (!policy || !('groups' in policy)) return policy !== undefined && satisfies(policy, signers);
  // Unlike the parts of a rule, each subgroup may count the same signer.
  const met = policy.groups.filter((each) => allowedIn(each, policy.name, signers));
  return met.length >= policy.need;
}

function ruleIn(group: common.ConfigGroup, name: string): Rule | undefined {
  const policy = policyIn(group, name);
  if (!policy || !('groups' in policy)) return policy;
  return {
    need: policy.need,
    of: policy.groups.flatMap((each) => ruleIn(each, policy.name) ?? []),
  };
}

export function majorityOf(count: number): number {
  return Math.floor(count / 2) + 1;
}

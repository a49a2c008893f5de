// Each function changes a channel's configuration in place, and changes nothing the second time.
import { X509Certificate } from 'node:crypto';
import { common, msp, orderer, peer } from '@hyperledger/fabric-protos';
import { majorityOf, subgroup, valueIn, WITNESSES } from '../channel/config';
import { filled } from '../channel/message';
import { principal, type Rule, writeRule } from '../channel/policy';
import { MARKET_MSP_ID, ORDERER_MSP_ID, splitAddress } from '../network-folder';
import type { Organisation, Pair } from './certificates';

type Group = common.ConfigGroup;

/** Whatever is changed needs the policy of this name in the group that holds it. */
export const MOD_POLICY = 'Admins';

export interface Newcomer {
  name: string;
  roots: Pair;
  address: string;
}

export interface Consenter {
  address: string;
  tlsCert: string;
}

export function addOrganisation(root: Group, { name, roots, address }: Newcomer): void {
  const groups = subgroup(root, 'Application').getGroupsMap();
  const group = filled(groups.get(name) ?? new common.ConfigGroup(), { modPolicy: MOD_POLICY });
  groups.set(name, group);
  const anyOf = (...roles: ('ADMIN' | 'PEER' | 'CLIENT')[]): Rule => ({
    need: 1,
    of: roles.map((role) => principal(name, role)),
  });
  setPolicy(group, 'Readers', anyOf('ADMIN', 'PEER', 'CLIENT'));
  // Fabric lets only writers query a chaincode, or approve one for their own peer.
  setPolicy(group, 'Writers', anyOf('ADMIN', 'CLIENT'));
  setPolicy(group, 'Admins', anyOf('ADMIN'));
  setPolicy(group, 'Endorsement', anyOf('PEER'));

  const unit = (id: string): msp.FabricOUIdentifier =>
    filled(new msp.FabricOUIdentifier(), {
      certificate: Buffer.from(roots.signing),
      organizationalUnitIdentifier: id,
    });
  const units = filled(new msp.FabricNodeOUs(), {
    enable: true,
    clientOuIdentifier: unit('client'),
    peerOuIdentifier: unit('peer'),
    adminOuIdentifier: unit('admin'),
  });
  const hashing = filled(new msp.FabricCryptoConfig(), {
    signatureHashFamily: 'SHA2',
    identityIdentifierHashFunction: 'SHA256',
  });
  const membership = filled(new msp.FabricMSPConfig(), {
    name,
    rootCertsList: [Buffer.from(roots.signing)],
    tlsRootCertsList: [Buffer.from(roots.tls)],
    cryptoConfig: hashing,
    fabricNodeOus: units,
  });
  setValue(group, 'MSP', filled(new msp.MSPConfig(), { config: membership.serializeBinary() }));

  const { host, port } = splitAddress(address);
  const anchor = filled(new peer.AnchorPeer(), { host, port });
  setValue(group, 'AnchorPeers', filled(new peer.AnchorPeers(), { anchorPeersList: [anchor] }));
}

export function removeOrganisation(root: Group, name: string): void {
  subgroup(root, 'Application').getGroupsMap().del(name);
}

/**
 * A write needs the operator and any witness. New chaincode and any change to these rules need the
 * operator and most witnesses. They are spelt out, since Fabric's `MAJORITY` would count readers.
 */
export function setWitnesses(root: Group, witnesses: readonly string[]): void {
  const application = subgroup(root, 'Application');
  const some = (need: number, role: 'PEER' | 'ADMIN'): Rule => ({
    need,
    of: witnesses.toSorted().map((name) => principal(name, role)),
  });
  const withOperator = (need: number, role: 'PEER' | 'ADMIN'): Rule => {
    const of = [principal(MARKET_MSP_ID, role), ...(witnesses.length ? [some(need, role)] : [])];
    return { need: of.length, of };
  };
  const most = majorityOf(witnesses.length);
  setPolicy(application, 'Endorsement', withOperator(1, 'PEER'));
  setPolicy(application, 'LifecycleEndorsement', withOperator(most, 'PEER'));
  setPolicy(application, 'Admins', withOperator(most, 'ADMIN'));
  if (witnesses.length > 0) setPolicy(application, WITNESSES, some(1, 'PEER'));
  else application.getPoliciesMap().del(WITNESSES);
}

/** Adds an orderer, or gives it its present address. Raft takes one new member at a time. */
export function setConsenter(root: Group, { address, tlsCert }: Consenter): void {
  const { host, port } = splitAddress(address);
  const pem = Buffer.from(tlsCert);
  editConsenters(root, (consenters) => {
    const known = consenters.find((each) => hasKeyOf(each, tlsCert));
    const consenter =
      known ?? filled(new orderer.etcdraft.Consenter(), { clientTlsCert: pem, serverTlsCert: pem });
    filled(consenter, { host, port });
    return known ? consenters : [...consenters, consenter];
  });
}

export function removeConsenter(root: Group, { tlsCert }: Consenter): void {
  editConsenters(root, (consenters) => consenters.filter((each) => !hasKeyOf(each, tlsCert)));
}

export function batchTimeoutOf(root: Group): string {
  const value = valueIn(subgroup(root, 'Orderer'), 'BatchTimeout');
  return orderer.BatchTimeout.deserializeBinary(value).getTimeout();
}

export function setBatchTimeout(root: Group, timeout: string): void {
  setValue(
    subgroup(root, 'Orderer'),
    'BatchTimeout',
    filled(new orderer.BatchTimeout(), { timeout }),
  );
}

/** `list` is in PEM. */
export function addRevocations(root: Group, owner: Organisation, list: string): void {
  const group =
    owner === 'peers'
      ? subgroup(subgroup(root, 'Application'), MARKET_MSP_ID)
      : subgroup(subgroup(root, 'Orderer'), ORDERER_MSP_ID);
  const wrapper = msp.MSPConfig.deserializeBinary(valueIn(group, 'MSP'));
  const membership = msp.FabricMSPConfig.deserializeBinary(wrapper.getConfig_asU8());
  const pem = Buffer.from(list);
  if (membership.getRevocationListList_asU8().some((each) => pem.equals(each))) return;
  membership.addRevocationList(pem);
  setValue(group, 'MSP', filled(wrapper, { config: membership.serializeBinary() }));
}

function hasKeyOf(consenter: orderer.etcdraft.Consenter, pem: string): boolean {
  const listed = new X509Certificate(consenter.getServerTlsCert_asU8());
  return listed.publicKey.equals(new X509Certificate(pem).publicKey);
}

function editConsenters(
  root: Group,
  edit: (consenters: orderer.etcdraft.Consenter[]) => orderer.etcdraft.Consenter[],
): void {
  const group = subgroup(root, 'Orderer');
  const type = orderer.ConsensusType.deserializeBinary(valueIn(group, 'ConsensusType'));
  const raft = orderer.etcdraft.ConfigMetadata.deserializeBinary(type.getMetadata_asU8());
  const consenters = edit(raft.getConsentersList());
  raft.setConsentersList(consenters);
  setValue(group, 'ConsensusType', filled(type, { metadata: raft.serializeBinary() }));
  const addresses = consenters.map((each) => `${each.getHost()}:${each.getPort()}`);
  const endpoints = filled(new common.OrdererAddresses(), { addressesList: addresses });
  setValue(subgroup(group, ORDERER_MSP_ID), 'Endpoints', endpoints);
}

function setValue(group: Group, name: string, message: { serializeBinary(): Uint8Array }): void {
  const value = group.getValuesMap().get(name) ?? new common.ConfigValue();
  group
    .getValuesMap()
    .set(name, filled(value, { modPolicy: MOD_POLICY, value: message.serializeBinary() }));
}

function setPolicy(group: Group, name: string, rule: Rule): void {
  const policy = filled(new common.Policy(), {
    type: common.Policy.PolicyType.SIGNATURE,
    value: writeRule(rule).serializeBinary(),
  });
  const entry = group.getPoliciesMap().get(name) ?? new common.ConfigPolicy();
  group.getPoliciesMap().set(name, filled(entry, { modPolicy: MOD_POLICY, policy }));
}

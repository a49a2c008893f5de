import { common } from '@hyperledger/fabric-protos';
import { type ChannelConfig } from '../../network/fabric/channel/config';
import { entriesOf } from '../../network/fabric/channel/message';
import { describeRule } from '../../network/fabric/channel/policy';
import { signatureOn } from '../../network/fabric/channel/transaction';
import { fail } from './finding';

type Group = common.ConfigGroup;
type Part = Group | common.ConfigValue | common.ConfigPolicy;

/**
 * Every difference between two configurations must be in the signed update, and its signers must
 * satisfy the policy that guarded that part. Otherwise the orderers alone could drop the witnesses.
 */
export function checkConfigUpdate(
  channel: string,
  before: ChannelConfig,
  after: ChannelConfig,
  envelope: common.Envelope | undefined,
): void {
  const payload = common.Payload.deserializeBinary(envelope?.getPayload_asU8() ?? Buffer.of());
  const signed = common.ConfigUpdateEnvelope.deserializeBinary(payload.getData_asU8());
  const bytes = signed.getConfigUpdate_asU8();
  const update = common.ConfigUpdate.deserializeBinary(bytes);
  const signers = before.signers(
    signed.getSignaturesList().map((each) => signatureOn(bytes, each)),
  );

  /** `home` is the group in which the name of the part's policy is looked up. */
  function checkPart(
    key: string,
    home: string,
    old: Part | undefined,
    now: Part,
    written?: Part,
  ): void {
    if (old && summaryOf(old) === summaryOf(now)) return;
    // The version keeps an update that was once signed from being used again.
    const isSigned = written && summaryOf(written) === summaryOf(now);
    if (!isSigned || now.getVersion() !== (old ? old.getVersion() + 1 : 0)) {
      fail('endorsement', "The channel's configuration changed in a way that nobody signed.", {
        key,
      });
    }
    // A new part changes the members of its group, whose policy then guards it.
    if (!old) return;
    const name = old.getModPolicy();
    const path = name.startsWith('/') ? name : `${home}/${name}`;
    if (before.allows(path, signers)) return;
    const rule = before.rule(path);
    fail('endorsement', "The channel's configuration changed without the admins that it needed.", {
      key,
      expected: rule && describeRule(rule),
      found: signers.map(({ mspId }) => mspId),
    });
  }

  function checkGroup(path: string, old: Group | undefined, now: Group, written?: Group): void {
    checkPart(path, path, old, now, written);
    for (const [name, value] of entriesOf(now.getValuesMap())) {
      const [was, is] = [old, written].map((group) => group?.getValuesMap().get(name));
      checkPart(`${path}/${name}`, path, was, value, is);
    }
    for (const [name, policy] of entriesOf(now.getPoliciesMap())) {
      const [was, is] = [old, written].map((group) => group?.getPoliciesMap().get(name));
      checkPart(`${path}/${name}`, path, was, policy, is);
    }
    for (const [name, inner] of entriesOf(now.getGroupsMap())) {
      const [was, is] = [old, written].map((group) => group?.getGroupsMap().get(name));
      checkGroup(`${path}/${name}`, was, inner, is);
    }
  }

  const written = update.getChannelId() === channel ? update.getWriteSet() : undefined;
  checkGroup('/Channel', before.root, after.root, written);
}

/** All of a value or a policy. Of a group, its own settings and the names of its members. */
function summaryOf(part: Part): string {
  if (!(part instanceof common.ConfigGroup))
    return Buffer.from(part.serializeBinary()).toString('hex');
  const members = [part.getGroupsMap(), part.getValuesMap(), part.getPoliciesMap()].map((map) =>
    entriesOf<unknown>(map)
      .map(([name]) => name)
      .sort(),
  );
  return JSON.stringify([part.getVersion(), part.getModPolicy(), members]);
}

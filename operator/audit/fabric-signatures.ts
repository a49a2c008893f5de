import { common, type ledger, peer } from '@hyperledger/fabric-protos';
import { ENDORSEMENT_POLICY, WITNESS_POLICY } from '../../network/fabric/channel/config';
import { ChannelConfig, subgroup, valueIn } from '../../network/fabric/channel/config';
import { present } from '../../network/fabric/channel/message';
import { type Member, type Signed, writeIdentity } from '../../network/fabric/channel/members';
import { describeRule, readRule, type Rule, satisfies } from '../../network/fabric/channel/policy';
import { creatorIn, endorsementOf, isAnswerTo } from '../../network/fabric/channel/transaction';
import { type Transaction } from '../../network/fabric/channel/transaction';
import type { Target } from '../../network/fabric/connector/peer-link';
import { checkConfigUpdate } from './fabric-config-update';
import { fail } from './finding';
import type { Signatures } from './report';

export const LIFECYCLE = '_lifecycle';

const BLOCK_POLICY = '/Channel/Orderer/BlockValidation';
const LIFECYCLE_POLICY = '/Channel/Application/LifecycleEndorsement';

/** A rule of its own, or the path of one of the channel's. */
type Policy = Rule | string;

/** Holds one channel's blocks to the members and policies that the blocks before them gave it. */
export class SignatureCheck {
  private config: ChannelConfig | undefined;
  private policy: Policy | undefined;
  private block = 0;
  private endorsements = 0;
  private readonly policies: Signatures['policies'] = [];

  constructor(readonly target: Target) {}

  get summary(): Signatures {
    const roots = [...(this.config?.organisations ?? [])].flatMap(([name, { membership }]) =>
      membership.roots.map(({ fingerprint256 }) => ({ name, sha256: fingerprint256 })),
    );
    return { endorsements: this.endorsements, policies: [...this.policies], roots };
  }

  /** Nobody signs the first block. It founds the channel, and `--against` pins it. */
  checkBlock(number: number, header: Uint8Array, metadata: Uint8Array[]): void {
    this.block = number;
    if (number === 0) return;
    const config = this.inForce();
    const entry = common.Metadata.deserializeBinary(
      metadata[common.BlockMetadataIndex.SIGNATURES] ?? Buffer.of(),
    );
    const signatures = entry.getSignaturesList().map((each): Signed => {
      const named = each.getSignatureHeader_asU8();
      // A SmartBFT orderer gives only its number.
      const signer = named.length > 0 ? named : each.getIdentifierHeader_asU8();
      return {
        identity: named.length > 0 ? creatorIn(named) : consenterOf(config, signer),
        message: Buffer.concat([entry.getValue_asU8(), signer, header]),
        signature: each.getSignature_asU8(),
      };
    });
    this.require(
      BLOCK_POLICY,
      config.signers(signatures),
      'The block is not signed by the orderers.',
    );
  }

  takeConfig(envelope: common.ConfigEnvelope): void {
    const next = new ChannelConfig(present(envelope.getConfig()).serializeBinary());
    if (this.block > 0) {
      checkConfigUpdate(this.target.channel, this.inForce(), next, envelope.getLastUpdate());
    }
    this.config = next;
    this.notePolicy();
  }

  /** For a transaction that the peer has marked as valid. `written` is by chaincode. */
  checkTransaction(
    envelope: common.Envelope,
    transaction: Transaction,
    effect: peer.ChaincodeAction,
    written: ReadonlyMap<string, ledger.rwset.kvrwset.KVWrite[]>,
  ): void {
    const { chaincode } = this.target;
    const definitions = written.get(LIFECYCLE) ?? [];
    const isOurs = effect.getChaincodeId()?.getName() === chaincode;
    if (!isOurs && definitions.length === 0) return;

    const config = this.inForce();
    const submission = {
      identity: creatorIn(transaction.signatureHeader),
      message: envelope.getPayload_asU8(),
      signature: envelope.getSignature_asU8(),
    };
    if (config.signers([submission]).length === 0) {
      fail('endorsement', 'The transaction is not signed by the member that it names.');
    }
    const { answer, endorsements } = transaction;
    if (!isAnswerTo(transaction, answer)) {
      fail('endorsement', 'The endorsements are for another call than the transaction makes.');
    }
    const signers = config.signers(endorsements.map((each) => endorsementOf(answer, each)));
    this.endorsements += signers.length;
    if (isOurs) {
      const policy =
        this.policy ?? fail('endorsement', 'The chaincode was used before it was defined.');
      this.require(policy, signers, 'The transaction lacks the endorsements that it needed.');
      // Whatever else the policies may have been made to say.
      if (config.witnesses.length > 0)
        this.require(WITNESS_POLICY, signers, 'No witness endorsed the transaction.');
    }
    if (definitions.length === 0) return;

    this.require(
      LIFECYCLE_POLICY,
      signers,
      'Chaincode was defined without the endorsements that it needed.',
    );
    const key = `namespaces/fields/${chaincode}/ValidationInfo`;
    const defined = definitions.findLast((write) => write.getKey() === key);
    if (defined) this.policy = policyIn(defined.getValue_asU8());
    this.notePolicy();
  }

  private inForce(): ChannelConfig {
    return this.config ?? fail('endorsement', 'The first block does not found a channel.');
  }

  private require(policy: Policy, signers: Member[], problem: string): void {
    const isMet =
      typeof policy === 'string'
        ? this.inForce().allows(policy, signers)
        : satisfies(policy, signers);
    if (isMet) return;
    fail('endorsement', problem, {
      expected: this.describe(policy),
      found: signers.map(({ mspId }) => mspId),
    });
  }

  private describe(policy: Policy): string {
    const rule = typeof policy === 'string' ? this.inForce().rule(policy) : policy;
    return rule ? describeRule(rule) : 'a policy that the channel lacks';
  }

  private notePolicy(): void {
    const endorsedBy = this.policy && this.describe(this.policy);
    if (this.policy && this.policy !== ENDORSEMENT_POLICY && this.inForce().witnesses.length > 0) {
      const problem = 'The channel has witnesses, but its chaincode has a policy of its own.';
      fail('endorsement', problem, {
        expected: this.describe(ENDORSEMENT_POLICY),
        found: endorsedBy,
      });
    }
    if (!endorsedBy || endorsedBy === this.policies.at(-1)?.endorsedBy) return;
    this.policies.push({ afterBlock: this.block, endorsedBy });
  }
}

function consenterOf(config: ChannelConfig, identifierHeader: Uint8Array): Uint8Array {
  const id = common.IdentifierHeader.deserializeBinary(identifierHeader).getIdentifier();
  const listed = valueIn(subgroup(config.root, 'Orderer'), 'Orderers');
  const consenter = common.Orderers.deserializeBinary(listed)
    .getConsenterMappingList()
    .find((each) => each.getId() === id);
  return consenter
    ? writeIdentity(consenter.getMspId(), consenter.getIdentity_asU8())
    : Buffer.of();
}

function policyIn(field: Uint8Array): Policy {
  const bytes = peer.lifecycle.StateData.deserializeBinary(field).getBytes_asU8();
  const info = peer.lifecycle.ChaincodeValidationInfo.deserializeBinary(bytes);
  const policy = peer.ApplicationPolicy.deserializeBinary(info.getValidationParameter_asU8());
  const own = policy.getSignaturePolicy();
  return own ? readRule(own) : policy.getChannelConfigPolicyReference();
}

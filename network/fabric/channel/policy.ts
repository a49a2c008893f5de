import { common, msp } from '@hyperledger/fabric-protos';
import { type Member, readIdentity, ROLE, unitsOf } from './members';
import { filled, present } from './message';

/** One signature by a principal, or so many of several rules. */
export type Rule = msp.MSPPrincipal | { need: number; of: Rule[] };

const KIND = msp.MSPPrincipal.Classification;

export function principal(mspId: string, role: keyof typeof ROLE): Rule {
  const named = filled(new msp.MSPRole(), { mspIdentifier: mspId, role: ROLE[role] });
  return filled(new msp.MSPPrincipal(), { principal: named.serializeBinary() });
}

export function readRule(envelope: common.SignaturePolicyEnvelope): Rule {
  const read = (policy: common.SignaturePolicy): Rule => {
    const many = policy.getNOutOf();
    if (many) return { need: many.getN(), of: many.getRulesList().map(read) };
    return present(envelope.getIdentitiesList()[policy.getSignedBy()]);
  };
  return read(present(envelope.getRule()));
}

export function writeRule(rule: Rule): common.SignaturePolicyEnvelope {
  const principals: msp.MSPPrincipal[] = [];
  const write = (part: Rule): common.SignaturePolicy => {
    const policy = new common.SignaturePolicy();
    if (!('need' in part)) return filled(policy, { signedBy: principals.push(part) - 1 });
    const many = filled(new common.SignaturePolicy.NOutOf(), { n: part.need });
    return filled(policy, { nOutOf: filled(many, { rulesList: part.of.map(write) }) });
  };
  return filled(new common.SignaturePolicyEnvelope(), {
    rule: write(rule),
    identitiesList: principals,
  });
}

/** As in Fabric, each principal takes the first signer that fits, and no signer counts twice. */
export function satisfies(rule: Rule, signers: readonly Member[]): boolean {
  return unusedAfter(rule, signers) !== undefined;
}

function unusedAfter(rule: Rule, signers: readonly Member[]): readonly Member[] | undefined {
  if (!('need' in rule)) {
    const index = signers.findIndex((signer) => fits(signer, rule));
    return index < 0 ? undefined : signers.toSpliced(index, 1);
  }
  let [unused, met] = [signers, 0];
  for (const part of rule.of) {
    const left = unusedAfter(part, unused);
    if (left) [unused, met] = [left, met + 1];
  }
  return met >= rule.need ? unused : undefined;
}

function fits({ mspId, certificate, roles }: Member, wanted: msp.MSPPrincipal): boolean {
  const bytes = wanted.getPrincipal_asU8();
  if (organisationOf(wanted) !== mspId) return false;
  switch (wanted.getPrincipalClassification()) {
    case KIND.ROLE:
      return roles.includes(msp.MSPRole.deserializeBinary(bytes).getRole());
    case KIND.IDENTITY:
      return readIdentity(bytes).certificate.publicKey.equals(certificate.publicKey);
    case KIND.ORGANIZATION_UNIT: {
      const unit = msp.OrganizationUnit.deserializeBinary(bytes);
      return unitsOf(certificate).includes(unit.getOrganizationalUnitIdentifier());
    }
    default:
      return false;
  }
}

function organisationOf(wanted: msp.MSPPrincipal): string {
  const bytes = wanted.getPrincipal_asU8();
  switch (wanted.getPrincipalClassification()) {
    case KIND.ROLE:
      return msp.MSPRole.deserializeBinary(bytes).getMspIdentifier();
    case KIND.IDENTITY:
      return readIdentity(bytes).mspId;
    case KIND.ORGANIZATION_UNIT:
      return msp.OrganizationUnit.deserializeBinary(bytes).getMspIdentifier();
    default:
      return 'an unknown principal';
  }
}

export function organisationsIn(rule: Rule): string[] {
  return 'need' in rule ? rule.of.flatMap(organisationsIn) : [organisationOf(rule)];
}

/** By organisation, such as `MarketMSP and (desk or union)`. */
export function describeRule(rule: Rule, isNested = false): string {
  if (!('need' in rule)) return organisationOf(rule);
  const [only, second] = rule.of;
  if (only && !second && rule.need === 1) return describeRule(only, isNested);
  const parts = rule.of.map((part) => describeRule(part, true));
  if (rule.need !== 1 && rule.need !== parts.length) return `${rule.need} of (${parts.join(', ')})`;
  const joined = parts.join(rule.need === 1 ? ' or ' : ' and ');
  return isNested ? `(${joined})` : joined;
}

// A licence's certificate: the peers' signed answer to `Certify`, below the same facts in words.
// A check writes the words again from the answer and compares, so they can never change for format 1.
import type { X509Certificate } from 'node:crypto';
import { common } from '@hyperledger/fabric-protos';
import { sha256Hex } from '../../protocol/hashing';
import { CERTIFICATE_TITLE, LicenceStatement } from '../../protocol/trade';
import { isSignedBy, mspIdIn, readIdentity, unitsOf } from './channel/members';
import { argumentsOf, effectIn, endorsementOf, type Endorsement } from './channel/transaction';
import { isAnswerTo, readTransaction, resultOf, textOf } from './channel/transaction';
import { type Transaction, writeTransaction } from './channel/transaction';
import type { Root } from './roots';

const FORMAT = 1;
const BEGIN = '-----BEGIN PEER SIGNATURES-----';
const END = '-----END PEER SIGNATURES-----';
const LABEL_WIDTH = 14;

export interface Attester {
  role: Root['role'];
  name: string;
  /** The SHA-256 of the root that vouches for its peer. */
  root: string;
}

export type CertificateVerdict =
  | ({ genuine: true; stands: boolean; attestedBy: Attester[] } & LicenceStatement)
  | { genuine: false; stands: false; problem: string; otherRootsMayDo: boolean };

class Flaw extends Error {}

/** The market's witnesses may have been others when it was made. */
class OtherRoots extends Flaw {}

/** Takes what `Ledger.attest` gives. */
export function writeCertificate(payload: Uint8Array): string {
  const transaction = readTransaction(common.Payload.deserializeBinary(payload));
  // One for each organisation, in one order, so that no second file has the same signatures.
  const byName = new Map(transaction.endorsements.map((each) => [mspIdIn(each.endorser), each]));
  const signers = [...byName].sort(([a], [b]) => (a < b ? -1 : 1));
  const proof = writeTransaction({ ...transaction, endorsements: signers.map(([, each]) => each) });
  const facts = factsOf(
    statementIn(transaction),
    signers.map(([name]) => name),
  );
  return [
    `${CERTIFICATE_TITLE} ${FORMAT}`,
    '',
    ...facts.flatMap(([label, value]) => (value ? label.padEnd(LABEL_WIDTH) + plain(value) : [])),
    '',
    'Check it with: hyperpubsub verify FILE --roots roots.pem',
    '',
    BEGIN,
    ...(Buffer.from(proof)
      .toString('base64')
      .match(/.{1,64}/g) ?? []),
    END,
    '',
  ].join('\n');
}

/** Needs no market and no network. Mail may have changed the ends of lines, and nothing else may differ. */
export function checkCertificate(file: string, roots: readonly Root[]): CertificateVerdict {
  const text = file.replaceAll('\r\n', '\n');
  try {
    const transaction = transactionIn(text);
    const statement = statementIn(transaction);
    const isCertify = argumentsOf(transaction)[0] === 'Certify';
    if (
      !isCertify ||
      !hasWholeHeaders(transaction) ||
      !isAnswerTo(transaction, transaction.answer)
    ) {
      throw new Flaw('Its signatures are not for the question that it shows.');
    }
    const attestedBy = transaction.endorsements
      .map((each) => attesterOf(transaction, each, roots, statement.at))
      .sort((a, b) => a.role.localeCompare(b.role));
    for (const role of new Set(roots.map((root) => root.role))) {
      if (attestedBy.some((attester) => attester.role === role)) continue;
      throw new OtherRoots(
        `It is not signed by ${role === 'witness' ? 'any witness' : 'the operator'} of these roots.`,
      );
    }
    const stands = statement.receipt.status === 'active' && !statement.isKilled;
    return { genuine: true, stands, attestedBy, ...statement };
  } catch (error) {
    const problem = error instanceof Flaw ? error.message : 'Its signatures are damaged.';
    return { genuine: false, stands: false, problem, otherRootsMayDo: error instanceof OtherRoots };
  }
}

function transactionIn(text: string): Transaction {
  const format = new RegExp(`^${CERTIFICATE_TITLE} (\\d+)\n`).exec(text)?.[1];
  if (format === undefined) throw new Flaw('It does not begin as a licence certificate does.');
  if (Number(format) > FORMAT) throw new Flaw('Its format is newer than this HyperPubSub.');
  const proof = text.slice(text.lastIndexOf(BEGIN) + BEGIN.length, text.lastIndexOf(END));
  const payload = Buffer.from(proof, 'base64');
  if (writeCertificate(payload) !== text)
    throw new Flaw('It has been changed since it was signed.');
  return readTransaction(common.Payload.deserializeBinary(payload));
}

/** The hash of the question does not say where its parts end. The id fixes the one in the middle. */
function hasWholeHeaders({ channelHeader, signatureHeader }: Transaction): boolean {
  const sender = common.SignatureHeader.deserializeBinary(signatureHeader);
  const id = sha256Hex(Buffer.concat([sender.getNonce_asU8(), sender.getCreator_asU8()]));
  return (
    Buffer.compare(sender.serializeBinary(), signatureHeader) === 0 &&
    common.ChannelHeader.deserializeBinary(channelHeader).getTxId() === id
  );
}

function statementIn({ answer }: Transaction): LicenceStatement {
  return LicenceStatement.parse(JSON.parse(textOf(resultOf(effectIn(answer)))));
}

function attesterOf(
  { answer }: Transaction,
  endorsement: Endorsement,
  roots: readonly Root[],
  at: string,
): Attester {
  const signer = readIdentity(endorsement.endorser);
  const { mspId: name, certificate } = signer;
  if (!isSignedBy(signer, endorsementOf(answer, endorsement))) {
    throw new Flaw(`The signature of ${name} is not for what it says.`);
  }
  const root = roots.find(
    (each) => each.mspId === name && certificate.verify(each.certificate.publicKey),
  );
  if (!root)
    throw new OtherRoots(`It is signed in the name of ${name}, but not under any of these roots.`);
  if (!unitsOf(certificate).includes('peer') || !wasValid(certificate, at)) {
    throw new Flaw(`Its signer was no peer of ${name} at the time.`);
  }
  return { role: root.role, name, root: root.certificate.fingerprint256 };
}

function wasValid({ validFrom, validTo }: X509Certificate, at: string): boolean {
  return Date.parse(validFrom) <= Date.parse(at) && Date.parse(at) <= Date.parse(validTo);
}

function factsOf(
  { market, at, receipt, isKilled }: LicenceStatement,
  signers: string[],
): [label: string, value: string | null][] {
  const { terms } = receipt;
  return [
    ['Licensee', receipt.customer],
    ['Licence', receipt.licence],
    ['Status', isKilled ? `KILLED: do not use (${receipt.status})` : receipt.status],
    ['As of', at],
    ['Picture', `${receipt.asset}, version ${receipt.version}, by ${receipt.photographer}`],
    ['SHA-256', receipt.sha256],
    ['Use', terms.use],
    ['Territory', terms.territory],
    ['Credit', terms.creditLine],
    ['Instructions', terms.instructions],
    ['Usage terms', terms.usageTerms],
    ['Embargo', terms.embargo],
    ['Coins paid', String(receipt.price)],
    ['Reference', receipt.reference],
    ['Issued', receipt.issuedAt],
    ['Expires', receipt.expiresAt ?? 'never'],
    ['Receipt', receipt.id],
    ['Market', market],
    ['Signed by', signers.join(', ')],
  ];
}

/** No caption can start a line of its own, or reorder the text around it. */
function plain(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu, ' ').trim();
}

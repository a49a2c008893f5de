import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { common } from '@hyperledger/fabric-protos';
import fc from 'fast-check';
import { mspIdIn } from './channel/members';
import { readTransaction, type Transaction, writeTransaction } from './channel/transaction';
import { checkCertificate, writeCertificate } from './licence-certificate';
import { parseRoots } from './roots';

// Real peers signed it. Every later version must still accept it.
const fixture = (name: string) =>
  readFileSync(resolve(__dirname, '../../test/certificate-format-1', name), 'utf8');
const [genuine, rootsFile] = [fixture('licence.txt'), fixture('roots.pem')];
const roots = parseRoots(rootsFile, 'roots.pem');

/** As a forger would, who also makes the words fit. */
function rewritten(change: (transaction: Transaction) => Partial<Transaction>) {
  const proof = Buffer.from(genuine.split(/-----[A-Z ]+-----/)[1], 'base64');
  const transaction = readTransaction(common.Payload.deserializeBinary(proof));
  return writeCertificate(writeTransaction({ ...transaction, ...change(transaction) }));
}

const replaced = (bytes: Uint8Array, from: string, to: string) =>
  Buffer.from(Buffer.from(bytes).toString('latin1').replaceAll(from, to), 'latin1');

test('a certificate of format 1 says who attested what, and as of when', () => {
  expect(checkCertificate(genuine, roots)).toMatchObject({
    genuine: true,
    stands: true,
    at: /^As of +(.+)$/m.exec(genuine)![1],
    receipt: { customer: 'cal', licence: 'editorial', price: 50 },
    attestedBy: [
      { role: 'operator', name: 'MarketMSP' },
      { role: 'witness', name: expect.stringMatching(/^witness/) },
    ],
  });
});

test('the line ends that mail gives it and its roots change nothing', () => {
  const mailed = (text: string) => text.replaceAll('\n', '\r\n');
  const verdict = checkCertificate(mailed(genuine), parseRoots(mailed(rootsFile), 'roots.pem'));
  expect(verdict).toEqual(checkCertificate(genuine, roots));
});

test('no character can be changed, added or removed', () => {
  const edits = fc.tuple(
    fc.nat(genuine.length - 1),
    fc.nat(1),
    fc.constantFrom('', 'A', 'z', '0', ' ', '=', '\n'),
  );
  fc.assert(
    fc.property(edits, ([at, removed, added]) => {
      const changed = genuine.slice(0, at) + added + genuine.slice(at + removed);
      expect(checkCertificate(changed, roots).genuine).toBe(changed === genuine);
    }),
    { seed: 1, numRuns: 600 },
  );
});

const only = (isOperators: boolean) => (transaction: Transaction) => ({
  endorsements: transaction.endorsements.filter(
    ({ endorser }) => (mspIdIn(endorser) === 'MarketMSP') === isOperators,
  ),
});

test.each([
  [
    'another licensee',
    ({ answer }: Transaction) => ({ answer: replaced(answer, '"cal"', '"eve"') }),
    /not for what it says/,
  ],
  [
    'another question',
    ({ call }: Transaction) => ({ call: replaced(call, '"id"', '"di"') }),
    /not for the question/,
  ],
  ...[1, 12].map((bytes) => [
    `${bytes} bytes moved between its headers`,
    ({ channelHeader, signatureHeader }: Transaction) => ({
      channelHeader: channelHeader.subarray(0, -bytes),
      signatureHeader: Buffer.concat([channelHeader.subarray(-bytes), signatureHeader]),
    }),
    /not for the question|damaged/,
  ]),
  ["no witness's signature", only(true), /not signed by any witness/],
  ["no operator's signature", only(false), /not signed by the operator/],
])('one with %s fails, though its words fit', (_, change, problem) => {
  expect(checkCertificate(rewritten(change), roots)).toMatchObject({
    genuine: false,
    problem: expect.stringMatching(problem),
  });
});

test("a root vouches only for its own organisation's peers", () => {
  const swapped = roots.map((root, index) => ({
    ...root,
    certificate: roots.at(index - 1)!.certificate,
  }));
  expect(checkCertificate(genuine, swapped)).toMatchObject({
    problem: expect.stringMatching(/not under any of these roots/),
    otherRootsMayDo: true,
  });
});

test.each([
  '',
  rootsFile.replace('operator: MarketMSP\n', ''),
  rootsFile.replace(/^witness: .*\n/m, ''),
])('roots that lack a label are refused', (text) =>
  expect(() => parseRoots(text, 'x.pem')).toThrow(/x\.pem is not a market's roots\.pem/),
);

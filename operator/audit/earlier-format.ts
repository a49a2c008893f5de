import { z } from 'zod';
import { keys } from '../../chaincode/clients/tables';
import { defineTable, firstPart, partsOf } from '../../chaincode/runtime/table';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { PublicKey } from '../../protocol/account';
import type { Channel } from '../../protocol/channels';
import { readJws, signatureHolds } from '../../protocol/jws';
import { keyId } from '../../protocol/signing';
import { checkWrites, type WriteRules } from './check-writes';
import { fail, valueOf } from './finding';
import { itemsAndAnswers } from './replay-batch';
import type { ReplayInput } from './replay-context';
import { isAccepted } from './wording';

const ownOnce = (...names: string[]): string[] => ['market', 'outcome', 'denial', ...names];

/** By name, since the present format need not have these tables, or treat them alike. */
const FORMAT_1: Record<Channel, WriteRules> = {
  clients: { once: ownOnce(), purses: [] },
  admin: { once: ownOnce('mint', 'past-terms'), purses: [] },
  photos: {
    once: ownOnce('asset', 'feed', 'topic', 'notice', 'kill', 'sealed-entry', 'letter'),
    purses: [],
  },
  trades: {
    once: ownOnce('row', 'purchase', 'reversal'),
    purses: ['wallet', 'inbox'].map((name) => defineTable('trades', name, 128)),
  },
};

/** Only who signed what: an action's input may have had another form then. */
const Envelope = z.object({
  network: z.string(),
  action: z.string(),
  account: z.string(),
  id: z.string(),
  input: z.unknown(),
});
const KeyHolder = z.object({ publicKey: PublicKey });

/** What can be checked of a transaction without the rules that it ran under. A batch has `network`. */
export function checkEarlierTransaction(input: ReplayInput, network: string | undefined): void {
  checkWrites(input, FORMAT_1[input.channel]);
  const signed = network === undefined ? [] : signedRequests(input, network);
  const { outcomes, denials } = pipelineTables[input.channel];
  const names = new Set(signed.map(({ account, id }) => outcomes.at(account, id).key));

  for (const key of input.transaction.writes.keys()) {
    if (![outcomes.name, denials.name].includes(firstPart(key))) continue;
    const [account = '', id = ''] = partsOf(key);
    if (names.has(outcomes.at(account, id).key)) continue;
    const problem = 'An outcome was recorded for a request that its account did not sign.';
    fail('signature', problem, { key, account });
  }
}

/** Those of a batch's requests whose signatures hold. No other may have been accepted. */
function signedRequests(input: ReplayInput, network: string): z.infer<typeof Envelope>[] {
  const [items, answers] = itemsAndAnswers(input.transaction);
  return items.flatMap((item, index) => {
    if (typeof item !== 'string') return [];
    const request = verified(input, item);
    if (request?.network === network) return [request];
    if (!isAccepted(answers[index])) return [];
    const problem = 'A request was accepted, but its account did not sign it for this market.';
    return fail('signature', problem, { item: index + 1 });
  });
}

function verified(input: ReplayInput, compact: string): z.infer<typeof Envelope> | undefined {
  const jws = readJws('hps-request', Envelope, compact);
  if (!jws.ok) return undefined;
  const request = jws.value.payload;
  const holder =
    request.action === 'account.register'
      ? request.input
      : keyRecord(input, request.account, jws.value.keyId);
  const publicKey = KeyHolder.safeParse(holder).data?.publicKey;
  if (publicKey === undefined || keyId(publicKey) !== jws.value.keyId) return undefined;
  return signatureHolds(compact, publicKey) ? request : undefined;
}

function keyRecord(
  { channel, transaction, replayed }: ReplayInput,
  account: string,
  id: string,
): unknown {
  const { key } = keys.at(account, id);
  // A batch may add a key and then use it.
  const added = channel === 'clients' ? transaction.writes.get(key) : undefined;
  return valueOf(replayed.json('clients', key) ?? added);
}

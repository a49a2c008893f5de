/** The authority's work for one epoch. Every secret is fresh, and none is kept. */
import { randomBytes } from 'node:crypto';
import { fingerprintOf, type SealingKeys } from '../../protocol/sealed';
import type { Identity } from '../identity';
import { MARK_BYTES } from '../marks';
import { seal } from '../seal';
import { KEY_BYTES } from '../secrets';
import { loadAbe } from './abe';
import type { BlindCharter, Role } from './charter';
import { formulaOf, policyOf } from './formula';
import { leafGate, replaceLeaves } from './gates';
import { signPass } from './header';
import { sealLetter } from './letters';
import { partPurpose, type SealedLetters, writePart } from './parts';
import { layOut } from './stages';
import { tokenOf } from './tokens';

export interface EpochMembers {
  topics: string[];
  publishers: { name: string; keys: SealingKeys }[];
  subscriptions: { keys: SealingKeys; filter: string; to: string | null }[];
}

/** `leavers` are told that their mailboxes have ended. Each part is sealed to its broker. */
export async function planEpoch(
  authority: Identity,
  { brokers }: BlindCharter,
  epoch: number,
  { topics, publishers, subscriptions }: EpochMembers,
  leavers: readonly SealingKeys[],
): Promise<Record<Role, Buffer>> {
  const master = (await loadAbe()).setUp();
  const tagKey = randomBytes(KEY_BYTES).toString('hex');

  const toPublishers: SealedLetters = new Map();
  for (const { name, keys } of publishers) {
    const pass = signPass(authority, epoch, { name, keys });
    const letter = { epoch, name, pass, tagKey, Y: master.Y, topics };
    toPublishers.set(fingerprintOf(keys), await sealLetter('publisher', authority, keys, letter));
  }

  // By their random names, so that neither slots nor letters show who joined when.
  const members = subscriptions
    .map((one) => ({
      ...one,
      name: fingerprintOf(one.keys),
      formula: formulaOf(one.filter, topics),
    }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const toMailboxes: SealedLetters = new Map();
  for (const { name, keys, filter, to, formula } of members) {
    const policy = replaceLeaves(policyOf(formula), (tag) => leafGate(tokenOf(tagKey, tag)));
    const letter = { epoch, grant: { filter, to, key: master.keyFor(policy) } };
    toMailboxes.set(name, await sealLetter('mailbox', authority, keys, letter));
  }
  for (const keys of leavers) {
    const letter = { epoch, grant: null };
    toMailboxes.set(fingerprintOf(keys), await sealLetter('mailbox', authority, keys, letter));
  }

  const formulas = members.map(({ formula }) => formula);
  const { pool, shuffleKey, trees } = layOut(tagKey, formulas);
  const slots = pool.length / MARK_BYTES;
  const mailboxes = members.map(({ name, to }, index) => ({
    name,
    tree: trees[index],
    to: to ?? undefined,
  }));
  const sealedTo = (role: Role, part: Buffer): Promise<Buffer> =>
    seal(authority, brokers[role].keys, partPurpose(role, epoch), part);
  return {
    matcher: await sealedTo('matcher', writePart(slots, pool, toPublishers)),
    unshuffler: await sealedTo('unshuffler', writePart(slots, shuffleKey)),
    evaluator: await sealedTo(
      'evaluator',
      writePart(slots, JSON.stringify(mailboxes), toMailboxes),
    ),
  };
}

import {
  type BlindCharter,
  type Contact,
  type Role,
  ROLES,
  signCharter,
} from '../../confidential/blind/charter';
import { formulaOf } from '../../confidential/blind/formula';
import { leavesOf } from '../../confidential/blind/gates';
import { openRequest, type Request } from '../../confidential/blind/letters';
import { BLIND_LIMITS } from '../../confidential/blind/limits';
import { damaged } from '../../confidential/errors';
import { canBeSealedTo, type Identity } from '../../confidential/identity';
import { parseFilter, valuesNamed } from '../../protocol/filter';
import { DayOrInstant } from '../../protocol/http/inputs';
import { LIMITS } from '../../protocol/limits';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { Reference, TypedAccountName } from '../../protocol/scalars';
import { fingerprintOf, type SealingKeys } from '../../protocol/sealed';
import { SetupError } from '../../protocol/setup-error';
import { quoted } from '../../protocol/text';
import { INITIAL_TOPICS, TypedTopic, withAncestors } from '../../protocol/topic';
import { spacedFingerprint, TypedFingerprint } from '../confidential/fingerprint';
import { makeOwnIdentity, ownIdentity } from '../confidential/identity-file';
import { checked } from '../connection';
import { brokerUrl, type Card } from './card';
import { saveCharter, savedCharter } from './charter-file';
import { readHandedFile } from './handed-file';
import { type Approval, type Enrolment, hasExpired, Register } from './register';

const OWNER = 'an authority';

type Asking<Type extends Request['type']> = Extract<Request, { type: Type }> & {
  keys: SealingKeys;
};

/** It decides who may publish and read. Its decisions take effect with the next epoch. */
export class Authority {
  readonly register: Register;

  private constructor(
    readonly folder: string,
    readonly identity: Identity,
    readonly charter: BlindCharter,
  ) {
    this.register = new Register(folder);
  }

  /** With the same brokers' cards again, it only takes their addresses. */
  static async create(folder: string, cards: readonly Card[]): Promise<Authority> {
    const brokers = brokersOn(cards);
    const earlier = await savedCharter(folder);
    const identity = await makeOwnIdentity(folder, OWNER);
    const isSame = (role: Role): boolean =>
      fingerprintOf((earlier?.brokers ?? brokers)[role].keys) === fingerprintOf(brokers[role].keys);
    if (!ROLES.every(isSame)) {
      throw new SetupError(
        `${folder} holds an authority with other brokers. Choose another folder with --dir.`,
      );
    }
    const authority = new Authority(folder, identity, signCharter(identity, brokers));
    if (!earlier) await authority.addTopics(INITIAL_TOPICS);
    await saveCharter(folder, authority.charter);
    return authority;
  }

  static async open(folder: string): Promise<Authority> {
    const [identity, charter] = [await ownIdentity(folder, OWNER), await savedCharter(folder)];
    if (identity && charter) return new Authority(folder, identity, charter);
    throw new SetupError(
      `There is no authority in ${folder}. Name its folder with --dir, or make one with "hyperpubsub blind trial" or "hyperpubsub blind authority init".`,
    );
  }

  /** Topics are never removed, so an approved filter stays valid. */
  async addTopics(given: readonly string[]): Promise<string[]> {
    const { register } = this;
    const wanted = withAncestors(given.map((topic) => checked(TypedTopic, topic, 'The topic')));
    if (new Set([...(await register.topicNames()), ...wanted]).size > LIMITS.topics) {
      throw new RefusalError('limit_reached', `An authority has at most ${LIMITS.topics} topics.`);
    }
    for (const name of wanted) await register.topics.create(name, { name });
    return register.topicNames();
  }

  async readRequest<Type extends Request['type']>(path: string, type: Type): Promise<Asking<Type>> {
    const request = await openRequest(this.identity, await readHandedFile(path, 'a request'), path);
    if (request.type === type) return request as Asking<Type>;
    const [whose, verb] = type === 'mailbox' ? ['publisher', 'enrol'] : ['subscriber', 'approve'];
    const detail = `${path} is a ${whose}'s request. Use "hyperpubsub blind authority ${verb}".`;
    throw new RefusalError('invalid_input', detail);
  }

  async enrol({ name, keys }: Enrolment): Promise<void> {
    const { publishers } = this.register;
    const others = (await publishers.all()).filter((other) => other.name !== name);
    const duplicate = others.find((other) => fingerprintOf(other.keys) === fingerprintOf(keys));
    if (duplicate)
      throw new RefusalError('key_exists', `These keys are enrolled as ${duplicate.name}.`);
    if (others.length >= BLIND_LIMITS.publishers) {
      const detail = `An authority has at most ${BLIND_LIMITS.publishers} publishers. Expel one first.`;
      throw new RefusalError('limit_reached', detail);
    }
    await publishers.create(name, { name, keys });
    const enrolled = fingerprintOf((await publishers.get(name))?.keys ?? keys);
    if (enrolled === fingerprintOf(keys)) return;
    const detail = `${name} is enrolled with other keys, ${spacedFingerprint(enrolled)}. If those are lost, expel ${name} first.`;
    throw new RefusalError('name_taken', detail);
  }

  async expel(given: string): Promise<Enrolment> {
    const name = checked(TypedAccountName, given, 'The name');
    const enrolment = await this.register.publishers.get(name);
    if (!enrolment) throw new RefusalError('not_found', `No publisher ${name} is enrolled.`);
    await this.register.publishers.remove(name);
    return enrolment;
  }

  /** What `approve` would store. @throws RefusalError if it cannot be approved. */
  async consider(
    { keys, filter }: { keys: SealingKeys; filter: string },
    terms: { owner: string; to?: string | undefined },
  ): Promise<Approval> {
    const owner = checked(Reference, terms.owner.trim(), 'The owner');
    const to = checked(DayOrInstant.optional(), terms.to, 'The end date') ?? null;
    if (hasExpired({ to })) throw new RefusalError('invalid_input', 'The end date has passed.');
    const leaves = leavesOf(formulaOf(filter, await this.register.topicNames())).length;
    for (const name of valuesNamed(unwrap(parseFilter(filter)), 'photographer')) {
      if (await this.register.publishers.get(name)) continue;
      throw new RefusalError(
        'not_found',
        `The filter names ${quoted(name)}, and no such publisher is enrolled.`,
      );
    }
    const others = (await this.register.approvals.all()).filter(
      (other) => !hasExpired(other) && fingerprintOf(other.keys) !== fingerprintOf(keys),
    );
    const { mailboxes, slots } = BLIND_LIMITS;
    if (
      others.length >= mailboxes ||
      others.reduce((sum, one) => sum + one.leaves, leaves) > slots
    ) {
      const detail = `An epoch holds at most ${mailboxes} mailboxes and ${slots} leaves. Revoke one first.`;
      throw new RefusalError('limit_reached', detail);
    }
    return { keys, owner, filter, leaves, to };
  }

  /** Takes the place of the same mailbox's earlier filter. */
  approve(approval: Approval): Promise<void> {
    return this.register.approvals.replace(fingerprintOf(approval.keys), approval);
  }

  async revoke(given: string): Promise<Approval> {
    const mailbox = checked(TypedFingerprint, given, 'The mailbox');
    const approval = await this.register.approvals.get(mailbox);
    if (!approval) throw new RefusalError('not_found', `No mailbox ${mailbox} is approved.`);
    await this.register.approvals.remove(mailbox);
    return approval;
  }
}

function brokersOn(cards: readonly Card[]): Record<Role, Contact> {
  const contactOf = (role: Role): Contact => {
    const [card, another] = cards.filter((one) => one.role === role);
    if (card && !canBeSealedTo(card.keys))
      throw damaged(`The ${role}'s card`, 'its key is a malformed point');
    if (card && !another) return { url: brokerUrl(card.url), keys: card.keys };
    throw new RefusalError('invalid_input', `Exactly one of the cards must be the ${role}'s.`);
  };
  const brokers = {
    matcher: contactOf('matcher'),
    unshuffler: contactOf('unshuffler'),
    evaluator: contactOf('evaluator'),
  };
  if (new Set(cards.map(({ keys }) => fingerprintOf(keys))).size === ROLES.length) return brokers;
  throw new RefusalError('invalid_input', 'Each broker must have keys of its own.');
}

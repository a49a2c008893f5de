import { ConfidentialError } from '../../confidential/errors';
import type { MemberStatus, MemberState } from '../../confidential/sealed/changes';
import type { Answer, Credential } from '../../confidential/sealed/letters';
import { type JoinRequest, joinRequests } from '../../confidential/sealed/requests';
import type { Draft, Roster } from '../../confidential/sealed/roster';
import { RefusalError } from '../../protocol/refusals';
import { TypedAccountName } from '../../protocol/scalars';
import { fingerprintOf, SEALED_LIMITS, type SealingKeys } from '../../protocol/sealed';
import { checked } from '../connection';
import { credentialFrom, type CredentialTerms } from './credential';
import type { PublisherSession } from './publisher-session';

export interface SealedMember {
  account: string;
  /** `asked` until its first answer. `granted` says nothing about its dates. */
  status: MemberStatus | 'asked';
  credential: Credential | null;
  /** Of the keys in its request, if it has one. */
  fingerprint: string;
  /** They differ from the pinned ones, so nothing is granted until they are trusted. */
  hasChangedKeys: boolean;
  request: { id: string; credential: Credential; note: string | null; at: string } | null;
}

export interface Grant extends CredentialTerms {
  /** The id of the request that was read, or `null` for none. If another has come, this is refused. */
  request?: string | null | undefined;
}

interface KnownAccount {
  account: string;
  state: MemberState | undefined;
  request: JoinRequest | undefined;
  keys: SealingKeys;
}

/** Who has asked to read a feed, and who may. */
export class OwnMembers {
  constructor(private readonly session: PublisherSession) {}

  list(): Promise<SealedMember[]> {
    return this.session.work(async () => {
      const { roster, requests } = await this.look();
      const names = [...requests.keys(), ...[...roster.members.all()].map(({ member }) => member)];
      const members: SealedMember[] = [];
      for (const account of [...new Set(names)].sort()) {
        members.push(await this.view(this.lookUp(account, roster, requests)));
      }
      return members;
    });
  }

  get(name: string): Promise<SealedMember> {
    return this.session.work(() => this.viewOf(checked(TypedAccountName, name, 'The name')));
  }

  /**
   * Grants what was asked, or what `terms` say instead. Also changes a member's filter and dates.
   */
  grant(name: string, terms: Grant = {}): Promise<SealedMember> {
    return this.decide(name, async (known, roster) => {
      const { account, state, request } = known;
      if (terms.request !== undefined && request && request.id !== terms.request) {
        const detail = `${account} has sent another request since. Read it and decide again.`;
        throw new RefusalError('version_changed', detail);
      }
      const base = request?.credential ?? state?.credential;
      if (!base) throw nothingAsked(account);
      const credential = await credentialFrom(terms, base, this.session.connection);
      if (!request && JSON.stringify(credential) === JSON.stringify(base)) return undefined;
      if (!state?.credential && roster.members.count >= SEALED_LIMITS.members) {
        const detail = `A sealed feed has at most ${SEALED_LIMITS.members} members. Revoke one first.`;
        throw new RefusalError('limit_reached', detail);
      }
      await this.vetKeys(known);
      return answering(known, 'granted', { keys: known.keys, status: 'granted', credential });
    });
  }

  /** A member that asked for a change keeps what it had. */
  decline(name: string): Promise<SealedMember> {
    return this.decide(name, (known) => {
      const { account, state, request, keys } = known;
      if (!request && state?.status === 'declined') return undefined;
      if (!request) throw nothingAsked(account);
      const refused = { keys, status: 'declined', credential: null } as const;
      return answering(known, 'declined', state?.credential ? state : refused);
    });
  }

  /** It can read nothing that is published from now on. What it has, it keeps. */
  revoke(name: string): Promise<SealedMember> {
    return this.decide(name, (known) => {
      const { account, state } = known;
      if (state?.status === 'revoked' || state?.status === 'key_changed') return undefined;
      if (!state?.credential) {
        throw new RefusalError('nothing_to_decide', `${account} is no member. Decline a request.`);
      }
      const { keys } = state;
      return answering({ ...known, keys }, 'revoked', {
        keys,
        status: 'revoked',
        credential: null,
      });
    });
  }

  private async decide(
    name: string,
    draft: (known: KnownAccount, roster: Roster) => Draft | undefined | Promise<Draft | undefined>,
  ): Promise<SealedMember> {
    const account = checked(TypedAccountName, name, 'The name');
    return this.session.work(async () => {
      const inbox = await this.session.inbox();
      await this.session.journal.write((roster) =>
        draft(this.lookUp(account, roster, joinRequests(roster, inbox)), roster),
      );
      const roster = await this.session.journal.roster();
      return this.view(this.lookUp(account, roster, joinRequests(roster, inbox)));
    });
  }

  private async vetKeys({ account, keys }: KnownAccount): Promise<void> {
    const { keyring, connection } = this.session;
    const listed = connection && (await keyring.listed(account));
    if (connection && (!listed || fingerprintOf(listed.keys) !== fingerprintOf(keys))) {
      const message = `WARNING: ${account} asked with other keys than the market now lists. Nothing was granted. ${account} must ask again.`;
      throw new ConfidentialError('key_changed', message);
    }
    await keyring.requirePinned(account, keys);
  }

  private async look(): Promise<{ roster: Roster; requests: Map<string, JoinRequest> }> {
    const inbox = await this.session.inbox();
    const roster = await this.session.journal.roster();
    return { roster, requests: joinRequests(roster, inbox) };
  }

  private async viewOf(account: string): Promise<SealedMember> {
    const { roster, requests } = await this.look();
    return this.view(this.lookUp(account, roster, requests));
  }

  private lookUp(
    account: string,
    roster: Roster,
    requests: Map<string, JoinRequest>,
  ): KnownAccount {
    const [state, request] = [roster.members.get(account), requests.get(account)];
    const keys = request?.keys ?? state?.keys;
    if (keys) return { account, state, request, keys };
    const detail = `${account} has not asked to join ${this.session.journal.cache.title}. List the members to see.`;
    throw new RefusalError('not_found', detail);
  }

  private async view({ account, state, request, keys }: KnownAccount): Promise<SealedMember> {
    const fingerprint = fingerprintOf(keys);
    const pinned = request && (await this.session.keyring.pins.of(account));
    return {
      account,
      status: state?.status ?? 'asked',
      credential: state?.credential ?? null,
      fingerprint,
      hasChangedKeys: pinned !== undefined && pinned !== fingerprint,
      request: request
        ? { id: request.id, credential: request.credential, note: request.note, at: request.at }
        : null,
    };
  }
}

function answering(
  { account: member, request, keys: to }: KnownAccount,
  outcome: Answer['outcome'],
  { keys, status, credential }: Omit<MemberState, 'member'>,
): Draft {
  return {
    changes: [
      { type: 'standing', member, keys, status, credential },
      { type: 'heard', letters: request?.letters ?? [] },
    ],
    letters: [
      { to, letter: { type: 'answer', outcome, request: request?.id ?? null, credential } },
    ],
  };
}

function nothingAsked(account: string): RefusalError {
  return new RefusalError('nothing_to_decide', `No request from ${account} is waiting.`);
}

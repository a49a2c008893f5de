import { ConfidentialError } from '../../confidential/errors';
import type { MemberStatus, Standing } from '../../confidential/sealed/changes';
import type { Answer, Credential } from '../../confidential/sealed/letters';
import { type JoinRequest, joinRequests } from '../../confidential/sealed/requests';
import type { Draft, Roster } from '../../confidential/sealed/roster';
import { RefusalError } from '../../protocol/refusals';
import { TypedAccountName } from '../../protocol/scalars';
import { fingerprintOf, SEALED_LIMITS, type SealingKeys } from '../../protocol/sealed';
import { checked } from '../connection';
import { credentialFrom, type CredentialTerms } from './credential';
import type { Desk } from './desk';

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

interface Party {
  account: string;
  standing: Standing | undefined;
  request: JoinRequest | undefined;
  keys: SealingKeys;
}

/** Who has asked to read a feed, and who may. */
export class OwnMembers {
  constructor(private readonly desk: Desk) {}

  list(): Promise<SealedMember[]> {
    return this.desk.work(async () => {
      const { roster, requests } = await this.look();
      const names = [...requests.keys(), ...[...roster.members.all()].map(({ member }) => member)];
      const members: SealedMember[] = [];
      for (const account of [...new Set(names)].sort()) {
        members.push(await this.view(this.partyOf(account, roster, requests)));
      }
      return members;
    });
  }

  get(name: string): Promise<SealedMember> {
    return this.desk.work(() => this.viewOf(checked(TypedAccountName, name, 'The name')));
  }

  /** Grants what was asked, or what `terms` say in its place. Also changes a member's credential. */
  grant(name: string, terms: Grant = {}): Promise<SealedMember> {
    return this.decide(name, async (party, roster) => {
      const { account, standing, request } = party;
      if (terms.request !== undefined && request && request.id !== terms.request) {
        const detail = `${account} has sent another request since. Read it and decide again.`;
        throw new RefusalError('version_changed', detail);
      }
      const base = request?.credential ?? standing?.credential;
      if (!base) throw nothingAsked(account);
      const credential = await credentialFrom(terms, base, this.desk.connection);
      if (!request && JSON.stringify(credential) === JSON.stringify(base)) return undefined;
      if (!standing?.credential && roster.members.count >= SEALED_LIMITS.members) {
        const detail = `A sealed feed has at most ${SEALED_LIMITS.members} members. Revoke one first.`;
        throw new RefusalError('limit_reached', detail);
      }
      await this.vetKeys(party);
      return answering(party, 'granted', { keys: party.keys, status: 'granted', credential });
    });
  }

  /** A member that asked for a change keeps what it had. */
  decline(name: string): Promise<SealedMember> {
    return this.decide(name, (party) => {
      const { account, standing, request, keys } = party;
      if (!request && standing?.status === 'declined') return undefined;
      if (!request) throw nothingAsked(account);
      const refused = { keys, status: 'declined', credential: null } as const;
      return answering(party, 'declined', standing?.credential ? standing : refused);
    });
  }

  /** It can read nothing that is published from now on. What it has, it keeps. */
  revoke(name: string): Promise<SealedMember> {
    return this.decide(name, (party) => {
      const { account, standing } = party;
      if (standing?.status === 'revoked' || standing?.status === 'key_changed') return undefined;
      if (!standing?.credential) {
        throw new RefusalError('nothing_to_decide', `${account} is no member. Decline a request.`);
      }
      const { keys } = standing;
      return answering({ ...party, keys }, 'revoked', {
        keys,
        status: 'revoked',
        credential: null,
      });
    });
  }

  private async decide(
    name: string,
    draft: (party: Party, roster: Roster) => Draft | undefined | Promise<Draft | undefined>,
  ): Promise<SealedMember> {
    const account = checked(TypedAccountName, name, 'The name');
    return this.desk.work(async () => {
      const inbox = await this.desk.inbox();
      await this.desk.journal.write((roster) =>
        draft(this.partyOf(account, roster, joinRequests(roster, inbox)), roster),
      );
      const roster = await this.desk.journal.roster();
      return this.view(this.partyOf(account, roster, joinRequests(roster, inbox)));
    });
  }

  private async vetKeys({ account, keys }: Party): Promise<void> {
    const { keyring, connection } = this.desk;
    const listed = connection && (await keyring.listed(account));
    if (connection && (!listed || fingerprintOf(listed.keys) !== fingerprintOf(keys))) {
      const message = `WARNING: ${account} asked with other keys than the market now lists. Nothing was granted. ${account} must ask again.`;
      throw new ConfidentialError('key_changed', message);
    }
    await keyring.requirePinned(account, keys);
  }

  private async look(): Promise<{ roster: Roster; requests: Map<string, JoinRequest> }> {
    const inbox = await this.desk.inbox();
    const roster = await this.desk.journal.roster();
    return { roster, requests: joinRequests(roster, inbox) };
  }

  private async viewOf(account: string): Promise<SealedMember> {
    const { roster, requests } = await this.look();
    return this.view(this.partyOf(account, roster, requests));
  }

  private partyOf(account: string, roster: Roster, requests: Map<string, JoinRequest>): Party {
    const [standing, request] = [roster.members.get(account), requests.get(account)];
    const keys = request?.keys ?? standing?.keys;
    if (keys) return { account, standing, request, keys };
    const detail = `${account} has not asked to join ${this.desk.journal.shelf.title}. List the members to see.`;
    throw new RefusalError('not_found', detail);
  }

  private async view({ account, standing, request, keys }: Party): Promise<SealedMember> {
    const fingerprint = fingerprintOf(keys);
    const pinned = request && (await this.desk.keyring.pins.of(account));
    return {
      account,
      status: standing?.status ?? 'asked',
      credential: standing?.credential ?? null,
      fingerprint,
      hasChangedKeys: pinned !== undefined && pinned !== fingerprint,
      request: request
        ? { id: request.id, credential: request.credential, note: request.note, at: request.at }
        : null,
    };
  }
}

function answering(
  { account: member, request, keys: to }: Party,
  outcome: Answer['outcome'],
  { keys, status, credential }: Omit<Standing, 'member'>,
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

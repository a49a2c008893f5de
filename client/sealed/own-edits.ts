import { editRights, type OpenEdit, type Received } from '../../confidential/sealed/requests';
import { type Draft, editKey, type Roster } from '../../confidential/sealed/roster';
import { answerEdit, decideEdit, type EditState } from '../../protocol/edit-rules';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { ShortId, TypedAccountName } from '../../protocol/scalars';
import { checked } from '../connection';
import type { PublisherSession } from './publisher-session';
import { publishVersion } from './own-publications';

/** One member's right to edit one publication's caption. */
export type SealedEditRight = EditState & { asset: string; member: string };

interface Names {
  asset: string;
  member: string;
}

/** The publisher's side of edit rights. */
export class OwnEdits {
  constructor(private readonly session: PublisherSession) {}

  list(): Promise<SealedEditRight[]> {
    return this.session.work(async () => {
      const inbox = await this.session.inbox();
      return [...editRights(await this.session.journal.roster(), inbox).values()].map(shown);
    });
  }

  grant(asset: string, member: string): Promise<SealedEditRight> {
    return this.answer({ asset, member }, (edit) => answerEdit(edit, true));
  }

  /** Also takes back a right that was granted. */
  decline(asset: string, member: string): Promise<SealedEditRight> {
    return this.answer({ asset, member }, (edit) => answerEdit(edit, false));
  }

  /** `proposal` is the number of the open proposal. Any other is refused, here and in `reject`. */
  approve(asset: string, member: string, proposal: number): Promise<SealedEditRight> {
    return this.withInbox({ asset, member }, async (names, inbox) => {
      const approving = (roster: Roster): Draft | undefined =>
        drafted(roster, inbox, names, (edit) => unwrap(decideEdit(edit, proposal, true)));
      const roster = await this.session.journal.roster();
      // Refuses before a large file is encrypted again in vain.
      approving(roster);
      const { edit } = find(roster, inbox, names);
      const revision = {
        caption: edit.proposal?.caption,
        reason: edit.note,
        editedBy: names.member,
      };
      await publishVersion(this.session, names.asset, revision, approving);
    });
  }

  reject(asset: string, member: string, proposal: number): Promise<SealedEditRight> {
    return this.answer({ asset, member }, (edit) => unwrap(decideEdit(edit, proposal, false)));
  }

  private answer(given: Names, rule: (edit: EditState) => EditState): Promise<SealedEditRight> {
    return this.withInbox(given, (names, inbox) =>
      this.session.journal.write((roster) => drafted(roster, inbox, names, rule)),
    );
  }

  private async withInbox(
    given: Names,
    job: (names: Names, inbox: Received[]) => Promise<unknown>,
  ): Promise<SealedEditRight> {
    const names = {
      asset: checked(ShortId, given.asset, 'The publication'),
      member: checked(TypedAccountName, given.member, 'The name'),
    };
    return this.session.work(async () => {
      const inbox = await this.session.inbox();
      await job(names, inbox);
      return shown(find(await this.session.journal.roster(), inbox, names));
    });
  }
}

function shown({ asset, member, edit }: OpenEdit): SealedEditRight {
  return { asset, member, ...edit };
}

function find(roster: Roster, inbox: Received[], { asset, member }: Names): OpenEdit {
  const found = editRights(roster, inbox).get(editKey(asset, member));
  if (found) return found;
  throw new RefusalError(
    'not_found',
    `${member} has not asked to edit ${asset}. List the edits to see.`,
  );
}

function drafted(
  roster: Roster,
  inbox: Received[],
  names: Names,
  rule: (edit: EditState) => EditState,
): Draft | undefined {
  const { edit: before, letters } = find(roster, inbox, names);
  const edit = rule(before);
  if (edit === before) return undefined;
  const member = roster.members.get(names.member);
  return {
    changes: [
      { type: 'edit', ...names, edit },
      { type: 'heard', letters },
    ],
    // One who has left is told nothing more.
    letters: member?.credential
      ? [{ to: member.keys, letter: { type: 'edit', asset: names.asset, edit } }]
      : [],
  };
}

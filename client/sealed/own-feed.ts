import type { Change } from '../../confidential/sealed/changes';
import { Caption, Reason } from '../../protocol/change';
import { RefusalError } from '../../protocol/refusals';
import { type Review } from '../../protocol/review';
import { ShortId } from '../../protocol/scalars';
import { Abstract, type RoutingMode } from '../../protocol/sealed';
import { type ConfidentialListing, withDescribedFile } from '../confidential/describe-file';
import { checked } from '../connection';
import { removeRecord } from '../records';
import { requireTopics } from './credential';
import type { PublisherSession } from './publisher-session';
import { OwnEdits } from './own-edits';
import { OwnMembers } from './own-members';
import {
  latestVersion,
  priorityOf,
  publishFile,
  publishVersion,
  type SealedPublication,
} from './own-publications';
import { discardUnsent } from './sync';

export interface SealingOptions {
  /** What everybody may read about it, for ever. By default nothing. */
  abstract?: string | undefined;
  /** Publish it even if the feed has the same bytes, as for members who have joined since. */
  again?: boolean | undefined;
}

/** A sealed feed, as its publisher has it. */
export class OwnFeed {
  readonly id: string;
  /** Such as `pia/scoops`. */
  readonly title: string;
  readonly mode: RoutingMode;
  readonly members: OwnMembers;
  readonly edits: OwnEdits;

  constructor(private readonly session: PublisherSession) {
    const { cache } = session.journal;
    this.id = cache.id;
    this.title = cache.title;
    this.mode = cache.charter.mode;
    this.members = new OwnMembers(session);
    this.edits = new OwnEdits(session);
  }

  /**
   * Encrypts the file on this device, for the members whose filters match it. With a price they get
   * a preview, and its id is also that of the unlisted asset that sells the original.
   */
  async publish(
    path: string,
    listing: ConfidentialListing,
    { abstract: given, again = false }: SealingOptions = {},
  ): Promise<SealedPublication & { warnings: string[] }> {
    const { session } = this;
    const abstract = checked(Abstract.optional(), given?.trim(), 'The abstract') ?? null;
    return withDescribedFile(path, listing, session.keyring.account, async (file) => {
      await requireTopics(session.connection, file.asset.topics);
      const published = await session.work(() => publishFile(session, file, { abstract, again }));
      return { ...published, warnings: file.warnings };
    });
  }

  /** Its latest version. */
  async publication(id: string): Promise<SealedPublication> {
    const asset = checked(ShortId, id, 'The publication');
    return this.session.work(() => latestVersion(this.session, asset));
  }

  /** Makes a new version, unless the caption is the same. */
  async correct(
    id: string,
    { caption, reason }: { caption: string; reason?: string | undefined },
  ): Promise<SealedPublication> {
    const asset = checked(ShortId, id, 'The publication');
    const revision = {
      caption: checked(Caption, caption.trim(), 'The caption'),
      reason: checked(Reason.optional(), reason?.trim(), 'The reason') ?? null,
    };
    return this.session.work(() => publishVersion(this.session, asset, revision));
  }

  /** Reports an open asset to the admins, with proof that this publication had its picture first. */
  async report(id: string, asset: string, reason: string): Promise<Review> {
    const { session } = this;
    const { connection } = session;
    if (!connection) throw new RefusalError('invalid_input', 'This cannot be done off line.');
    const own = checked(ShortId, id, 'The publication');
    const priority = await session.work(() => priorityOf(session, own));
    return connection.write('asset.report', { asset, reason: reason.trim(), priority }, {});
  }

  /** Gives the market the entries that were made off line, and says how many there were. */
  send(): Promise<number> {
    return this.session.work((sent) => Promise.resolve(sent));
  }

  /**
   * After a fork, drops the entries that the market does not have. Gives a line for each thing that
   * must be done again.
   */
  async discardUnsent(): Promise<string[]> {
    const { connection, journal } = this.session;
    if (!connection) throw new RefusalError('invalid_input', 'This cannot be done off line.');
    return this.session.exclusively(async () => {
      const discarded = await discardUnsent(connection, journal.cache);
      // Letters that those entries answered are waiting again.
      await removeRecord(journal.cache.path('inbox.json'));
      return discarded.flatMap((header) => journal.changesIn(header).flatMap(describe));
    });
  }
}

function describe(change: Change): string[] {
  switch (change.type) {
    case 'published':
      return [`published ${change.asset.fileName}, version ${change.asset.version}`];
    case 'standing':
      return change.status === 'key_changed' ? [] : [`${change.status} ${change.member}`];
    case 'edit':
      return [`answered ${change.member} about editing ${change.asset}`];
    default:
      return [];
  }
}

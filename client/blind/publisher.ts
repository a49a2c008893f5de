import { join } from 'node:path';
import { z } from 'zod';
import { type ConfidentialAsset, Contact } from '../../confidential/asset';
import { signHeader } from '../../confidential/blind/header';
import { openLetter, type PublisherLetter } from '../../confidential/blind/letters';
import { lockUnder } from '../../confidential/blind/lock';
import {
  LetterReply,
  PATHS,
  PublishReply,
  RECIPIENT_HEADER,
} from '../../confidential/blind/messages';
import { tagsOf } from '../../confidential/blind/tags';
import { ConfidentialError } from '../../confidential/errors';
import { RefusalError } from '../../protocol/refusals';
import { ShortId, Version } from '../../protocol/scalars';
import { fewAttempts, retry } from '../../support/retry';
import { Bodies, changedWhileRead } from '../confidential/bodies';
import {
  type ConfidentialListing,
  type DescribedFile,
  withDescribedFile,
} from '../confidential/describe-file';
import { isPriced, previewOf } from '../confidential/preview';
import type { Transport } from '../confidential/remote';
import { checked } from '../connection';
import { OutcomeUnknownError, UnreachableError } from '../errors';
import { hashFile, lendChunks } from '../../support/file-chunks';
import { createRecord, readRecord, replaceRecord } from '../records';
import { BrokerLink } from './broker-link';
import type { Party } from './party';
import { withScratch } from './scratch';

/** An epoch may end while a file is being encrypted, but not time after time. */
const MAX_EPOCHS_TRIED = 5;

const NO_CONTACT =
  'Readers get only a preview, and no contact but the authority. Give one next time.';

/** Saved before a file is sent. The matcher takes an id once, in whichever epoch it comes. */
const Attempt = z.object({ id: ShortId, isAccepted: z.boolean() });

export interface BlindPublication {
  /** False if the matcher had these bytes already, with the text that they had then. */
  created: boolean;
  id: string;
  warnings: string[];
}

export class BlindPublisher {
  private readonly matcher: BrokerLink;

  constructor(
    private readonly party: Party,
    transport?: Transport,
  ) {
    this.matcher = new BrokerLink(party.charter, 'matcher', transport);
  }

  /**
   * With `again`, even if these bytes have been published, as for mailboxes that are new since.
   * With a price, readers get a watermarked preview and `contact`.
   */
  async publish(
    path: string,
    listing: ConfidentialListing,
    { again = false, contact }: { again?: boolean | undefined; contact?: string | undefined } = {},
  ): Promise<BlindPublication> {
    const reach = checked(Contact.optional(), contact?.trim(), 'The contact');
    const letter = await this.fetchLetter();
    return withDescribedFile(path, listing, letter.name, (file) =>
      this.publishOnce(file, letter, again, reach),
    );
  }

  private async publishOnce(
    file: DescribedFile,
    letter: PublisherLetter,
    again: boolean,
    contact: string | undefined,
  ): Promise<BlindPublication> {
    const { path, asset: described, locatedSha256 } = file;
    const sha256 = await hashFile(path);
    const attemptPath = join(this.party.folder, 'published', `${locatedSha256 ?? sha256}.json`);
    const fresh = { id: described.id, isAccepted: false };
    await createRecord(attemptPath, fresh);
    const earlier = (await readRecord(attemptPath, Attempt)) ?? fresh;
    if (earlier.isAccepted && !again) return { created: false, id: earlier.id, warnings: [] };
    if (earlier.isAccepted) await replaceRecord(attemptPath, fresh);
    const { id } = earlier.isAccepted ? fresh : earlier;

    const reach = contact ?? `${letter.name}, through the authority`;
    const preview = isPriced(described) ? await previewOf(file, reach) : undefined;
    const warnings = [...file.warnings, ...(preview && !contact ? [NO_CONTACT] : [])];
    const content = preview?.content ?? { path, sha256 };
    let attempts = 0;
    const attempt = async (): Promise<boolean> => {
      const current = attempts++ === 0 ? letter : await this.fetchLetter();
      return this.send(current, { ...(preview?.asset ?? described), id }, content).catch(
        (error: unknown) => {
          throw error instanceof UnreachableError
            ? new OutcomeUnknownError(error.message, id)
            : error;
        },
      );
    };
    const created = await retry(attempt, fewAttempts(MAX_EPOCHS_TRIED, 0, hasEpochEnded));
    await replaceRecord(attemptPath, { id, isAccepted: true });
    return { created, id, warnings };
  }

  /** An older epoch's secrets are known to whoever has been revoked since, so it never goes back. */
  private async fetchLetter(): Promise<PublisherLetter> {
    const { folder, identity, charter } = this.party;
    const request = { path: PATHS.letter, headers: { [RECIPIENT_HEADER]: identity.fingerprint } };
    const sealed = Buffer.from((await this.matcher.get(request, LetterReply)).letter, 'base64');
    const letter = await openLetter('publisher', charter.authority, identity, sealed);
    const path = join(folder, 'epoch.json');
    const seen = (await readRecord(path, z.object({ epoch: Version })))?.epoch ?? 0;
    if (letter.epoch > seen) await replaceRecord(path, { epoch: letter.epoch });
    if (letter.epoch >= seen) return letter;
    const message = `The matcher offers epoch ${letter.epoch}, which ended before epoch ${seen}. Nothing was published. Tell the authority.`;
    throw new ConfidentialError('out_of_order', message);
  }

  private async send(
    letter: PublisherLetter,
    asset: ConfidentialAsset,
    file: Buffer | { path: string; sha256: string },
  ): Promise<boolean> {
    const { identity } = this.party;
    const { epoch, name, pass, topics } = letter;
    const { lock, fileKey } = await lockUnder(tagsOf(asset, topics), letter);
    return withScratch(this.party.folder, async (scratch) => {
      const bodies = new Bodies(scratch);
      const { body, sha256 } = await bodies.encrypt(
        fileKey,
        asset,
        'path' in file ? lendChunks(file.path) : [file],
      );
      if ('path' in file && sha256 !== file.sha256) throw changedWhileRead();
      const publisher = { name, keys: identity.keys, pass };
      const message = signHeader(identity, { id: asset.id, epoch, publisher, body, ...lock });
      const posted = { message, file: lendChunks(bodies.pathOf(body)) };
      return (await this.matcher.post(PATHS.publications, posted, PublishReply)).created;
    });
  }
}

function hasEpochEnded(error: unknown): boolean {
  return error instanceof RefusalError && error.code === 'version_changed';
}

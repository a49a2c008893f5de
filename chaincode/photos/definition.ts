import { accept } from '../../protocol/refusals';
import type { Definition, StepHandler } from '../runtime/definition';
import { correct, kill, relist, withdraw } from './changes';
import { answer, ask, decide, propose } from './edits';
import { markFile } from './lost-files';
import { migrations } from './migrations';
import { pull, redact, release, restore, retractAll, takeDown } from './moderation';
import { addPicture } from './pictures';
import { offerScoop, publish } from './publish';
import { decideReview, report } from './reviews';
import { appendEntry, openFeed, writeLetter } from './sealed';
import * as tables from './tables';

/** Reads and writes nothing, so it commits even for a gateway whose publications all conflict. */
const announceTurn: StepHandler<'feed.turn'> = {
  reads: () => [],
  decide({ gateway, waiting }, tx) {
    tx.emit({ type: 'feed.turn', gateway, waiting });
    return Promise.resolve(accept(null));
  },
};

export const photos: Definition<'photos'> = {
  channel: 'photos',
  tables,
  actions: {
    'asset.publish': publish,
    'asset.correct': correct,
    'asset.withdraw': withdraw,
    'asset.kill': kill,
    'asset.relist': relist,
    'asset.pull': pull,
    'asset.restore': restore,
    'asset.takedown': takeDown,
    'asset.release': release,
    'asset.redact': redact,
    'assets.retract': retractAll,
    'asset.report': report,
    'review.decide': decideReview,
    'scoop.offer': offerScoop,
    'edit.ask': ask,
    'edit.answer': answer,
    'edit.propose': propose,
    'edit.decide': decide,
    'sealed.open': openFeed,
    'sealed.append': appendEntry,
    'sealed.write': writeLetter,
  },
  steps: { 'file.mark': markFile, 'file.picture': addPicture, 'feed.turn': announceTurn },
  migrations,
};

import type { Definition } from '../runtime/definition';
import { correct, kill, takeDown, withdraw } from './changes';
import { answer, ask, decide, propose } from './edits';
import { markFile } from './lost-files';
import { migrations } from './migrations';
import { publish } from './publish';
import { appendEntry, openFeed, writeLetter } from './sealed';
import * as tables from './tables';
import { announceTurn } from './turn';

export const photos: Definition<'photos'> = {
  channel: 'photos',
  tables,
  actions: {
    'asset.publish': publish,
    'asset.correct': correct,
    'asset.withdraw': withdraw,
    'asset.kill': kill,
    'asset.takedown': takeDown,
    'edit.ask': ask,
    'edit.answer': answer,
    'edit.propose': propose,
    'edit.decide': decide,
    'sealed.open': openFeed,
    'sealed.append': appendEntry,
    'sealed.write': writeLetter,
  },
  steps: { 'file.mark': markFile, 'feed.turn': announceTurn },
  migrations,
};

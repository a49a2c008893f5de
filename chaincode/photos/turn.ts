import { accept } from '../../protocol/refusals';
import type { StepHandler } from '../runtime/definition';

/** Reads and writes nothing, so it commits even for a gateway whose publications all conflict. */
export const announceTurn: StepHandler<'feed.turn'> = {
  reads: () => [],
  decide({ gateway, waiting }, tx) {
    tx.emit({ type: 'feed.turn', gateway, waiting });
    return Promise.resolve(accept(null));
  },
};

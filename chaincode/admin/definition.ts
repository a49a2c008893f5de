import { INITIAL_TOPICS } from '../../protocol/topic';
import { INITIAL_SETTINGS } from '../../protocol/trade';
import type { Definition } from '../runtime/definition';
import { addTopic, freeReference, mintCoins, setCoin, setFee, setTerms } from './actions';
import { coinHistory, mints, mintTotals, pastTerms, references, settings, topics } from './tables';

export const admin: Definition<'admin'> = {
  channel: 'admin',
  tables: { settings, coinHistory, pastTerms, topics, mintTotals, mints, references },
  actions: {
    'coins.mint': mintCoins,
    'topic.add': addTopic,
    'fee.set': setFee,
    'coin.set': setCoin,
    'terms.set': setTerms,
  },
  steps: { 'reference.free': freeReference },
  found({ state }) {
    state.put(settings.at(), INITIAL_SETTINGS);
    state.put(topics.at(), [...INITIAL_TOPICS]);
  },
};

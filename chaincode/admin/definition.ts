import { INITIAL_TOPICS } from '../../protocol/topic';
import { INITIAL_SETTINGS } from '../../protocol/trade';
import type { Definition } from '../runtime/definition';
import { addTopic, mintCoins, setFee } from './actions';
import { mints, mintTotals, references, settings, topics } from './tables';

export const admin: Definition<'admin'> = {
  channel: 'admin',
  tables: { settings, topics, mintTotals, mints, references },
  actions: { 'coins.mint': mintCoins, 'topic.add': addTopic, 'fee.set': setFee },
  steps: {},
  found({ state }) {
    state.put(settings.at(), INITIAL_SETTINGS);
    state.put(topics.at(), [...INITIAL_TOPICS]);
  },
};

import { freshEmbedded } from '../support/fresh-embedded';
import { conformanceSuite } from './suite';

conformanceSuite('the embedded ledger with bulk calls', () => freshEmbedded(true));

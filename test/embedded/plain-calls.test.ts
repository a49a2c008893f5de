import { conformanceSuite } from '../conformance/suite';
import { freshEmbedded } from '../support/fresh-embedded';

// The quick suites run the same tests with bulk calls, which are the default.
conformanceSuite('the embedded ledger with plain calls', () => freshEmbedded(false));

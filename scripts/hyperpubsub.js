// One process, so that a signal sent to `npm start` reaches the gateway and not a shell above it.
require('./prepare-checkout');
require('../dist/client-cli/main');

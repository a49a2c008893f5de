// Several suites use the sample photos. A run says once that it has none.
const { existsSync } = require('node:fs');
const { join, resolve } = require('node:path');

/** The samples have licences of their own, so they are read where they are and never copied. */
const SAMPLES = resolve(__dirname, '../../../shared/photos');
const hasSamples = existsSync(join(SAMPLES, 'manifest.json'));

function announce() {
  if (!hasSamples) console.error(`\nSKIPPED: the tests of real photos. ${SAMPLES} has none.\n`);
}

module.exports = Object.assign(announce, { hasSamples, SAMPLES });

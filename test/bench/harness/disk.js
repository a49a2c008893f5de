// How much a folder holds.
const { readdirSync, statSync } = require('node:fs');
const { join } = require('node:path');

/** Of the files whose paths below `folder` match. One that a compaction just removed counts as 0. */
function bytesIn(folder, pattern = /./) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => pattern.test(path))
    .map((path) => statSync(join(folder, path), { throwIfNoEntry: false }))
    .reduce((sum, stats) => sum + (stats?.isFile() ? stats.size : 0), 0);
}

module.exports = { bytesIn };

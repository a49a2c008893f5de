// The program that bounds a machine's logs: `node log-keeper.js FOLDER`.
import { copyFileSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';

const LOG_BYTES = 10 * 1024 * 1024;
const CHECK_MS = 2000;

/** Fabric never reopens its log, so a full one is copied and emptied. It goes on at the new end. */
function rotate(dir: string): void {
  for (const name of readdirSync(dir).filter((each) => each.endsWith('.log'))) {
    const log = join(dir, name);
    if (statSync(log).size < LOG_BYTES) continue;
    try {
      copyFileSync(log, `${log}.1`);
    } catch (error) {
      // On a full disk, emptying it matters all the more.
      console.error(error);
    }
    truncateSync(log);
  }
}

setInterval(() => rotate(process.argv[2] ?? '.'), CHECK_MS);

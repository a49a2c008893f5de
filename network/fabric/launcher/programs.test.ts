import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { peerMajorVersion, type Programs } from './programs';

const dir = mkdtempSync(join(tmpdir(), 'hps-programs-'));
afterAll(() => rmSync(dir, { recursive: true }));

test.each([
  ['v3.1.5', 3],
  ['v2.5.12', 2],
  ['2.5.0', 2],
  ['latest', undefined],
])('a peer of version %s is of the major version %s', (version, major) => {
  const peer = join(dir, version);
  const script = `#!/bin/sh\nprintf 'peer:\\n Version: ${version}\\n Go version: go1.22.1\\n'\n`;
  writeFileSync(peer, script, { mode: 0o700 });
  expect(peerMajorVersion({ peer } as Programs)).toBe(major);
});

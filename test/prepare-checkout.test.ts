import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const GIT = { _PACOTE_NO_PREPARE_: 'git+file:///hyperpubsub' };
const GLOBAL = { npm_config_global: 'true' };

/** The script is alone in its checkout, so if it goes on, it stops at the missing lock file. */
function prepare(env: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), 'hps-prepare-'));
  const script = join(root, 'scripts/prepare-checkout.js');
  cpSync(join(__dirname, '../scripts/prepare-checkout.js'), script);
  const result = spawnSync(process.execPath, [script], { env, encoding: 'utf8' });
  rmSync(root, { recursive: true });
  return result;
}

test('a global install from a git URL, which npm would break, stops with the flag that it needs', () => {
  expect(prepare({ ...GIT, ...GLOBAL })).toMatchObject({
    status: 1,
    stderr: 'To install HyperPubSub globally from a git URL, add --install-links.\n',
  });
});

test.each([
  ['with that flag', { ...GIT, ...GLOBAL, npm_config_install_links: 'true' }],
  ['into a project', GIT],
  ['from a folder', GLOBAL],
])('an install %s goes on', (_, env) => {
  expect(prepare(env).stderr).toMatch(/ENOENT.*package-lock\.json/);
});

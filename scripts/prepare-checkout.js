// Installs and builds whatever is missing or stale, so that each npm script works on a fresh clone.
const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');

function run(command, args, options = {}) {
  // Their output goes to stderr, so that stdout belongs to the command that the user asked for.
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: [0, 2, 2], ...options });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** Does `work` unless `stamp` says that it was last done for exactly these inputs. */
function whenChanged(stamp, inputs, work) {
  const hash = createHash('sha256');
  for (const input of inputs) hash.update(`${input}\0`).update(readFileSync(join(root, input)));
  const digest = hash.digest('hex');
  const path = join(root, stamp);
  if (existsSync(path) && readFileSync(path, 'utf8') === digest) return;
  work();
  writeFileSync(path, digest);
}

function sourceFiles() {
  const { include } = JSON.parse(readFileSync(join(root, 'tsconfig.json'), 'utf8'));
  return [...include, 'web']
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
    )
    .filter((file) => /\.(tsx?|css|html|svg|json)$/.test(file) && !file.endsWith('.test.ts'))
    .sort();
}

function install() {
  console.error('Installing dependencies…');
  // No dependency needs its install script, and one would spend a minute compiling an optional part.
  const args = ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'];
  // `npm pack --dry-run` and `npm install --global` pass their flags down through the environment.
  run('npm', [...args, '--no-dry-run', '--no-global'], { shell: process.platform === 'win32' });
}

function build() {
  console.error('Building…');
  // Otherwise what was built from a file that has since been removed would stay, and be packed.
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  run(process.execPath, [join(root, 'node_modules/typescript/bin/tsc')]);
  run(process.execPath, [join(root, 'scripts/build-page.js')]);
}

// npm prepares a git URL with a second install, which inherits `--global`. That one puts a link to
// the temporary clone in the place where the first is unpacking the dependencies.
const { _PACOTE_NO_PREPARE_: gitUrl, npm_config_global, npm_config_install_links } = process.env;
if (gitUrl && npm_config_global === 'true' && npm_config_install_links !== 'true') {
  console.error('To install HyperPubSub globally from a git URL, add --install-links.');
  process.exit(1);
}

// As the `prepare` hook of an install, npm has just put the dependencies in place itself.
const isInstalling = ['install', 'ci'].includes(process.env.npm_command);
const hasCompiler = existsSync(join(root, 'node_modules/typescript'));
whenChanged('node_modules/.installed', ['package-lock.json'], () => {
  if (!isInstalling || !hasCompiler) install();
});
const recipe = ['package-lock.json', 'tsconfig.json', 'scripts/build-page.js'];
whenChanged('dist/.built', [...recipe, ...sourceFiles()], build);

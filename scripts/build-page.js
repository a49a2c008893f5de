// Bundles the web page into the files that the gateway serves.
const { mkdirSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { basename, extname, join } = require('node:path');
const { buildSync } = require('esbuild');

const source = join(__dirname, '../web');
const target = join(__dirname, '../dist/web');

const { outputFiles } = buildSync({
  entryPoints: ['main.tsx', 'icon.svg'].map((name) => join(source, name)),
  tsconfig: join(source, 'tsconfig.json'),
  loader: { '.svg': 'copy' },
  entryNames: '[name]-[hash]',
  outdir: target,
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome120', 'firefox120', 'safari17'],
  write: false,
});

rmSync(target, { recursive: true, force: true });
mkdirSync(target, { recursive: true });
let html = readFileSync(join(source, 'index.html'), 'utf8');
for (const { path, contents } of outputFiles) {
  writeFileSync(path, contents);
  html = html.replace(`/static/*${extname(path)}`, `/static/${basename(path)}`);
}
writeFileSync(join(target, 'index.html'), html);

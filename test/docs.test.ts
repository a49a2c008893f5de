import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

const ROOT = resolve(__dirname, '..');
const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
/** Those that npm makes, and those that the manual's examples make, are not the source's. */
const SOURCE_FOLDERS = readdirSync(ROOT).filter(
  (name) => !['node_modules', 'dist', 'data', 'net', 'blind', 'packages'].includes(name),
);

const proseOf = (page: string) =>
  readFileSync(resolve(ROOT, page), 'utf8').replace(/^```.*?^```/gms, '');

const found = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map(([, match]) => match!);

/** As GitHub makes them from headings. */
const anchorsOf = (page: string) =>
  found(proseOf(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function resolves(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = resolve(ROOT, path ? join(dirname(page), path) : page);
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

const inEveryPage = (pattern: RegExp) =>
  PAGES.flatMap((page) => found(proseOf(page), pattern).map((named) => ({ page, named })));

test('every relative link in the manual leads to a file, and to its heading', () => {
  const links = inEveryPage(/\]\((?!https?:)([^)]+)\)/g);

  expect(links.length).toBeGreaterThan(50);
  expect(links.filter(({ page, named }) => !resolves(page, named))).toEqual([]);
});

test('every source path that the manual names exists', () => {
  const paths = inEveryPage(/`([\w.-]+\/[\w./-]*)`/g).filter(
    ({ named }) => /\.(tsx?|js)$/.test(named) || SOURCE_FOLDERS.includes(named.split('/')[0]!),
  );

  expect(paths.length).toBeGreaterThan(50);
  expect(paths.filter(({ named }) => !existsSync(join(ROOT, named)))).toEqual([]);
});

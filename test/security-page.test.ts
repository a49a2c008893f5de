import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const inProject = (path: string) => resolve(__dirname, '..', path);

test('every test that the security page cites exists', () => {
  const page = readFileSync(inProject('docs/security.md'), 'utf8');
  const cited = [...page.matchAll(/`([\w./-]+(?:\.ts|\/))`(?:: “([^”]+)”)?/g)];
  const missing = cited.filter(([, path, name]) => {
    const file = inProject(path!);
    return !existsSync(file) || (name !== undefined && !readFileSync(file, 'utf8').includes(name));
  });
  expect(cited.length).toBeGreaterThan(40);
  expect(missing.map(([citation]) => citation)).toEqual([]);
});

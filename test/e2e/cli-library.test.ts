import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { useDesk } from '../support/cli-desk';
import { CLI } from '../support/serve';

const desk = useDesk();

test("the example in the library's page runs", async () => {
  const page = readFileSync(resolve(__dirname, '../../docs/library.md'), 'utf8');
  const [, example] = /```js\n(.*?)```/s.exec(page);
  const library = JSON.stringify(join(dirname(CLI), 'library/index.js'));
  writeFileSync(desk.path('example.mjs'), example.replace("'hyperpubsub'", library));
  const photo = await desk.picture('goal.jpg');
  const env = { GATEWAY: desk.serve().url, ADMIN_TOKEN: desk.serve().adminToken };

  await promisify(execFile)(process.execPath, ['example.mjs'], { cwd: desk.path(), env });

  expect(readFileSync(desk.path('bought.jpg')).equals(readFileSync(photo))).toBe(true);
});

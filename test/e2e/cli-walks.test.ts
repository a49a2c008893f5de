import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from '../../network/fabric/launcher/ports';
import { useDesk } from '../support/cli-desk';
import { CLI, spawnCli } from '../support/serve';

const desk = useDesk();
jest.setTimeout(180_000);

/** The first shell example after a heading of a page. */
function exampleIn(page: string, heading: string) {
  const text = readFileSync(resolve(__dirname, '../../docs', page), 'utf8');
  return /```sh\n(.*?)```/s.exec(text.slice(text.indexOf(heading)))![1];
}

async function shell(script: string) {
  const command = `hyperpubsub() { "$NODE" "$CLI" "$@"; }`;
  const env = {
    PATH: process.env.PATH,
    NODE: process.execPath,
    CLI,
    HYPERPUBSUB_HOME: desk.path('home'),
    HYPERPUBSUB_GATEWAY: desk.serve().url,
  };
  const running = promisify(execFile)('bash', ['-ec', `${command}\n${script}`], {
    cwd: desk.path(),
    env,
  });
  running.child.stdin!.end();
  return (await running).stdout;
}

test('the walk through sealed feeds works as it is written', async () => {
  await desk.picture('photo.jpg');
  await shell('hyperpubsub register pia --role photographer');
  await shell('hyperpubsub register cal --role customer');

  const [, id] = /^#\d+ (\w+) +The winning goal$/m.exec(
    await shell(exampleIn('sealed.md', '## A walk through')),
  )!;
  await shell(exampleIn('sealed.md', '## Edits').replaceAll(' ID', ` ${id}`));

  expect(await shell('hyperpubsub --profile cal sealed read pia/scoops')).toMatch(
    /in extra time\n +CORRECTED, version 2 · edited by cal/,
  );
});

test('the walk through blind matching works as it is written', async () => {
  await desk.picture('photo.jpg');
  const reserved = new Set<number>();
  const ports = [await freePort(reserved), await freePort(reserved), await freePort(reserved)];
  const [, ...args] = exampleIn('blind.md', '## A walk through').trim().split(' ');
  const trial = spawnCli([...args, '--ports', ports.join()], { cwd: desk.path() });
  try {
    await trial.printed(/Ctrl-C stops/);
    expect(await shell(exampleIn('blind.md', '### Publish and read'))).toMatch(
      /^#2 \w+ +The winning goal$/m,
    );
  } finally {
    trial.child.kill();
    await trial.ended;
  }
});

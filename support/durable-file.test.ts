import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeWholeFile } from './durable-file';

test("the next write in a folder removes a dead writer's draft, and leaves a live one's", async () => {
  const [first, dir] = [1, 2].map(() => mkdtempSync(join(tmpdir(), 'hps-drafts-'))) as [
    string,
    string,
  ];
  try {
    let live = '';
    await writeWholeFile(join(first, 'a'), async () => void ([live = ''] = readdirSync(first)), {});
    const child = spawn(process.execPath, ['-e', '']);
    await once(child, 'exit');
    const dead = live.replace(`-${process.pid}-`, `-${child.pid}-`);
    const elsewhere = `.hyperpubsub-00000000-${child.pid}-${'0'.repeat(16)}.part`;
    const [old, usersOwn] = [`.hyperpubsub-${'0'.repeat(16)}.part`, '.film.part'];
    for (const name of [live, dead, elsewhere, old, usersOwn]) writeFileSync(join(dir, name), '');
    for (const name of [old, usersOwn]) utimesSync(join(dir, name), 0, 0);

    await writeWholeFile(join(dir, 'photo.jpg'), (file) => file.writeFile('whole'), {});

    expect(readdirSync(dir).sort()).toEqual([live, elsewhere, usersOwn, 'photo.jpg'].sort());
  } finally {
    for (const folder of [first, dir]) rmSync(folder, { recursive: true });
  }
});

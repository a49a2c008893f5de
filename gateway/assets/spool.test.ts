import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Spool } from './spool';

test("opening clears a crashed gateway's uploads and keeps anybody else's files", async () => {
  const dir = mkdtempSync(join(tmpdir(), 'hps-spool-'));
  try {
    writeFileSync(join(dir, 'desk.txt'), 'not ours');
    const crashed = await Spool.open(dir);
    await crashed.withFolder(async (folder) => {
      await Spool.open(dir);
      expect(existsSync(folder)).toBe(false);
    });
    expect(readdirSync(dir)).toEqual(['desk.txt']);
  } finally {
    rmSync(dir, { recursive: true });
  }
});

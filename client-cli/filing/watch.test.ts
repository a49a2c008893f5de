import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { watchFolders } from './watch';

test('a file that is still growing, or still empty, is not taken with the others', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'hps-watch-'));
  const [growing, whole] = [join(folder, 'growing.mov'), join(folder, 'whole.mov')];
  writeFileSync(growing, 'start');
  writeFileSync(whole, 'all');
  writeFileSync(join(folder, 'empty.mov'), '');
  const writer = setInterval(() => appendFileSync(growing, '.'), 5);
  const stopping = new AbortController();
  const endings: string[] = [];
  try {
    await watchFolders([folder], {
      settleMs: 300,
      signal: stopping.signal,
      onReady: jest.fn(),
      onSidecar: () => [],
      onError: (error) => stopping.abort(error),
      onWritten(file) {
        endings.push(readFileSync(file, 'utf8').slice(-3));
        if (file !== whole) return stopping.abort();
        clearInterval(writer);
        appendFileSync(growing, 'end');
      },
    });
  } finally {
    clearInterval(writer);
    rmSync(folder, { recursive: true });
  }
  expect(endings).toEqual(['all', 'end']);
});

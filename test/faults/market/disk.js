// A disk that can be filled: a small tmpfs, or else a limit on the size of one process's files.
const { spawnSync } = require('node:child_process');
const { appendFileSync, cpSync, mkdirSync, rmSync } = require('node:fs');
const { join } = require('node:path');
const { stoppingAfter } = require('../../support/cleanup');

const succeeds = (command, ...args) => spawnSync(command, args).status === 0;

function tmpfs(dir) {
  if (!succeeds('mount', '-t', 'tmpfs', '-o', 'size=256m,mode=0700', 'tmpfs', dir)) return;
  const ballast = join(dir, 'ballast');
  const piece = Buffer.alloc(1024 * 1024);
  return {
    method: 'tmpfs',
    fill() {
      try {
        for (;;) appendFileSync(ballast, piece);
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(ballast, { force: true }),
    release() {
      try {
        rmSync(ballast, { force: true });
        // What a failed run leaves is worth looking at.
        cpSync(dir, `${dir}-copy`, { recursive: true });
      } finally {
        succeeds('umount', '--lazy', dir);
      }
    },
  };
}

function sizeLimit() {
  if (!succeeds('prlimit', '--version')) return;
  const limit = (pid, bytes) => succeeds('prlimit', `--pid=${pid}`, `--fsize=${bytes}:`);
  return {
    method: 'file-size limit',
    fill: ({ pid }) => limit(pid, 0),
    free: ({ pid, isRunning }) => isRunning && limit(pid, 'unlimited'),
  };
}

/** `disk.fill(process)` and `disk.free(process)` are missing if neither way is open. */
function withDisk(folder, { mayMount }, work) {
  const dir = join(folder, 'disk');
  mkdirSync(dir);
  const disk = { dir, ...((mayMount ? tmpfs(dir) : undefined) ?? sizeLimit()) };
  return stoppingAfter(
    () => disk.release?.(),
    () => work(disk),
  );
}

module.exports = { withDisk };

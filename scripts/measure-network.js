// Times `network up` at full size, new and resumed, and adds up its processes' memory (Linux only).
const { execFileSync } = require('node:child_process');
const { mkdtempSync, readFileSync, rmSync } = require('node:fs');
const { cpus, loadavg, tmpdir } = require('node:os');
const { join } = require('node:path');

const TARGET = { seconds: 60, gigabytes: 3 };
const CLI = join(__dirname, '../dist/client-cli/main.js');
const dir = mkdtempSync(join(tmpdir(), 'hps-measure-'));

function network(...args) {
  return execFileSync(process.execPath, [CLI, 'network', ...args, '--dir', dir, '--json'], {
    stdio: 'pipe',
  });
}

function peakBytes(pid) {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024;
}

function measure(name) {
  const started = performance.now();
  network('up', '--orderers', '3', '--peers', '6');
  const seconds = (performance.now() - started) / 1000;
  try {
    const { processes } = JSON.parse(network('status'));
    const gigabytes = processes.reduce((sum, { pid }) => sum + peakBytes(pid), 0) / 1e9;
    const isMet = seconds <= TARGET.seconds && gigabytes <= TARGET.gigabytes;
    const figures = `${seconds.toFixed(1)} s, ${gigabytes.toFixed(2)} GB`;
    console.log(`${name}: ${figures} in ${processes.length} processes${isMet ? '' : '  MISSED'}`);
    if (!isMet) process.exitCode = 1;
  } finally {
    network('down');
  }
}

console.log(`${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`);
measure('New');
measure('Resumed');
rmSync(dir, { recursive: true });

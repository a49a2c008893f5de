// Measures the built gateway's start-up time and its memory for a huge file. Memory needs Linux.
const { spawn, spawnSync } = require('node:child_process');
const { createHash, randomBytes } = require('node:crypto');
const { once } = require('node:events');
const { mkdtempSync, readFileSync, rmSync } = require('node:fs');
const { request } = require('node:http');
const { availableParallelism, cpus, loadavg, tmpdir } = require('node:os');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { json } = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const sharp = require('sharp');

const CLI = join(__dirname, '../dist/client-cli/main.js');
const MIB = 1024 * 1024;
const RUNS = 5;
const FILE_MIB = 500;
const READY_TARGET_MS = 2000;
const ADDED_TARGET_MIB = 100;

// The operator's own settings must not send the measurement to a real store or address.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('HYPERPUBSUB_')),
);

async function withFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'hps-measure-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function withGateway(dataDir, work) {
  const launchedAt = performance.now();
  const args = [CLI, 'serve', '--port', '0', '--data', dataDir, '--log-level', 'error'];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  try {
    for await (const line of createInterface(child.stdout)) {
      const url = /ready at (\S+)/.exec(line)?.[1];
      if (url) return await work({ url, pid: child.pid, readyMs: performance.now() - launchedAt });
    }
    throw new Error('The gateway ended before it was ready. Has `npm run build` been run?');
  } finally {
    child.kill();
    await exited;
  }
}

function timeNode(args) {
  const startedAt = performance.now();
  const { status } = spawnSync(process.execPath, args, { env, stdio: 'ignore' });
  if (status !== 0) throw new Error(`node ${args.join(' ')} ended with ${status}`);
  return performance.now() - startedAt;
}

function report(name, value, unit, target) {
  const missed = value >= target;
  if (missed) process.exitCode = 1;
  const verdict = target === undefined ? '' : `${missed ? 'MISSED' : 'met'}: under ${target}`;
  const figure = `${Math.round(value)}`.padStart(6);
  console.log(`  ${name.padEnd(44)}${figure} ${unit.padEnd(5)}${verdict}`.trimEnd());
}

async function measureStartUp() {
  const readyMs = (dataDir) => withGateway(dataDir, (gateway) => gateway.readyMs);
  const runs = [];
  // Taken in turn, so that a change in the machine's load falls on all alike.
  while (runs.length < RUNS) {
    runs.push(
      await withFolder(async (dataDir) => ({
        node: timeNode(['-e', '0']),
        help: timeNode([CLI, '--help']),
        first: await readyMs(dataDir),
        again: await readyMs(dataDir),
      })),
    );
  }
  const median = (name) => runs.map((run) => run[name]).sort((a, b) => a - b)[RUNS >> 1];
  console.log(`Start-up, median of ${RUNS}`);
  report('node -e 0', median('node'), 'ms');
  report('hyperpubsub --help', median('help'), 'ms');
  report('serve to ready, new market', median('first'), 'ms', READY_TARGET_MS);
  report('serve to ready, existing market', median('again'), 'ms', READY_TARGET_MS);
}

function memoryMib(pid, field) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)[1]) / 1024;
}

/** How far a fresh gateway's peak rises above what it held when ready, and what `work` gave. */
function addedBy(dataDir, work) {
  return withGateway(dataDir, async ({ url, pid }) => {
    const idle = memoryMib(pid, 'VmRSS');
    const result = await work(url);
    return { idle, added: memoryMib(pid, 'VmHWM') - idle, result };
  });
}

async function send(url, { method = 'GET', headers, body = [] }) {
  const sending = request(url, { method, headers, agent: false });
  const [[reply]] = await Promise.all([once(sending, 'response'), pipeline(body, sending)]);
  if (reply.statusCode >= 300) throw new Error(`${url}: ${(await json(reply)).detail}`);
  return reply;
}

function* form(boundary, kind, start) {
  const part = (name) => `--${boundary}\r\nContent-Disposition: form-data; name="${name}"`;
  for (const [name, value] of Object.entries({ kind, topics: 'sport', editorial: 50 })) {
    yield `${part(name)}\r\n\r\n${value}\r\n`;
  }
  yield `${part('file')}; filename="huge"\r\n\r\n`;
  const filler = randomBytes(MIB);
  yield Buffer.concat([start, filler], Math.max(MIB, start.length));
  for (let sent = 1; sent < FILE_MIB; sent++) yield filler;
  yield `\r\n--${boundary}--\r\n`;
}

async function measureMemory(dataDir, name, kind, start) {
  const account = JSON.stringify({ name: 'pia', password: 'measuring', role: 'photographer' });
  // In a gateway of its own, since hashing a password has a peak too.
  const { token } = await withGateway(dataDir, async ({ url }) =>
    json(await send(`${url}/v1/accounts`, { method: 'POST', body: [account] })),
  );
  const bearer = { Authorization: `Bearer ${token}` };

  const upload = await addedBy(dataDir, async (url) => {
    const boundary = randomBytes(16).toString('hex');
    const headers = { ...bearer, 'Content-Type': `multipart/form-data; boundary=${boundary}` };
    const body = form(boundary, kind, start);
    return json(await send(`${url}/v1/assets`, { method: 'POST', headers, body }));
  });
  const asset = upload.result;
  const download = await addedBy(dataDir, async (url) => {
    const reply = await send(`${url}/v1/assets/${asset.id}/original`, { headers: bearer });
    const hash = createHash('sha256');
    for await (const chunk of reply) hash.update(chunk);
    if (hash.digest('hex') !== asset.sha256) throw new Error('The download is not the upload');
  });

  console.log(`Peak RSS of a fresh gateway, ${FILE_MIB} MiB ${name}`);
  report('when ready', upload.idle, 'MiB');
  report('added by the upload', upload.added, 'MiB', ADDED_TARGET_MIB);
  report('added by the download', download.added, 'MiB', ADDED_TARGET_MIB);
}

async function main() {
  const load = () => `load average ${loadavg()[0].toFixed(1)}`;
  console.log(
    `Node.js ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}, ${load()}`,
  );
  await measureStartUp();
  if (process.platform !== 'linux') return console.log('Peak RSS is read on Linux only.');

  const create = { width: 6000, height: 4000, channels: 3, background: 'teal' };
  const jpeg = await sharp({ create }).jpeg().toBuffer();
  await withFolder((dir) => measureMemory(dir, 'as kind=file', 'file', Buffer.alloc(0)));
  await withFolder((dir) =>
    measureMemory(dir, 'JPEG (24 megapixels, trailing bytes)', 'photo', jpeg),
  );
  console.log(`Ended at ${load()}`);
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});

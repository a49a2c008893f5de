// Files camera-sized JPEGs from the built CLI, while orders are placed. Needs Linux, for /proc.
// Usage: node scripts/measure-filing.js [COUNT]
const { spawn } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const { availableParallelism, cpus, loadavg, tmpdir } = require('node:os');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { setTimeout: pause } = require('node:timers/promises');
const pLimit = require('p-limit');
const sharp = require('sharp');

const CLI = join(__dirname, '../dist/client-cli/main.js');
const COUNT = Number(process.argv[2] ?? 400);
const CORES = availableParallelism();
const PIXELS = { width: 6000, height: 4000 };
const IDLE_ORDERS = 30;
const LOADED_ORDERS = Math.min(300, Math.max(30, COUNT));
const ORDER_PAUSE_MS = 250;
const TICKS_PER_SECOND = 100;

// The operator's own settings must not send the measurement to a real store or address.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('HYPERPUBSUB_')),
);

/** One grainy picture with a comment of its own in each copy: new bytes, and the same work. */
async function writeShoot(folder) {
  const noise = { type: 'gaussian', mean: 128, sigma: 30 };
  const create = { width: 2000, height: 1333, channels: 3, background: 'grey', noise };
  const grain = await sharp({ create }).png({ compressionLevel: 0 }).toBuffer();
  const jpeg = await sharp(grain).resize(PIXELS).jpeg({ quality: 90 }).toBuffer();
  fs.mkdirSync(folder);
  const files = Array.from({ length: COUNT }, (_, index) => join(folder, `DSC_${index}.jpg`));
  for (const file of files) {
    const comment = Buffer.from(`\xff\xfe\x00\x26${randomUUID()}`, 'latin1');
    fs.writeFileSync(file, Buffer.concat([jpeg.subarray(0, 2), comment, jpeg.subarray(2)]));
  }
  return { files, megabytes: jpeg.length / 1e6 };
}

/** The floor: one decode, a mark and two encodes, with no hashing, sending, storing or ledger. */
async function sharpAlone(files) {
  sharp.cache(false);
  const background = { r: 255, g: 255, b: 255, alpha: 0.6 };
  const mark = { input: { create: { width: 600, height: 60, channels: 4, background } } };
  const previews = async (file) => {
    const { data, info } = await sharp(file)
      .resize(1200, 1200, { fit: 'inside' })
      .composite([mark])
      .removeAlpha()
      .raw()
      .toBuffer({ resolveWithObject: true });
    const raw = { width: info.width, height: info.height, channels: 3 };
    for (const edge of [1200, 400]) {
      const scaled = sharp(data, { raw }).resize(edge, edge, { fit: 'inside' });
      await scaled.withIccProfile('srgb').jpeg({ quality: 80 }).toBuffer();
    }
  };
  const inTurn = pLimit(CORES);
  const startedAt = performance.now();
  await Promise.all(files.map((file) => inTurn(previews, file)));
  return (performance.now() - startedAt) / 1000;
}

/** CPU seconds and peak MiB so far, or `undefined` once the process has ended. */
function usage(pid) {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    const peak = /VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
    return { cpu: (Number(stat[11]) + Number(stat[12])) / TICKS_PER_SECOND, peak: peak / 1024 };
  } catch {
    return undefined;
  }
}

async function withGateway(dataDir, work) {
  const args = [CLI, 'serve', '--port', '0', '--data', dataDir, '--log-level', 'error'];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  try {
    for await (const line of createInterface(child.stdout)) {
      const url = /ready at (\S+)/.exec(line)?.[1];
      if (url) return await work({ url, pid: child.pid });
    }
    throw new Error('The gateway ended before it was ready. Has `npm run build` been run?');
  } finally {
    child.kill();
    await exited;
  }
}

/** A photographer's token, and a function that times the purchase of something not yet bought. */
async function openMarket(url, adminToken) {
  async function post(path, token, content) {
    const isForm = content instanceof FormData;
    const headers = {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(!isForm && { 'Content-Type': 'application/json' }),
    };
    const body = isForm ? content : JSON.stringify(content);
    const reply = await fetch(url + path, { method: 'POST', headers, body });
    const answer = await reply.json();
    if (reply.status !== 201) throw new Error(`${path}: ${reply.status} ${answer.detail}`);
    return answer;
  }
  const register = async (name, role) =>
    (await post('/v1/accounts', undefined, { name, role, password: 'measuring' })).token;
  const [seller, buyer] = [
    await register('pia', 'photographer'),
    await register('cal', 'customer'),
  ];
  await post('/v1/mints', adminToken, { account: 'cal', amount: 100_000, reference: 'measuring' });

  const stock = [];
  while (stock.length < IDLE_ORDERS + LOADED_ORDERS) {
    const form = new FormData();
    const fields = { kind: 'file', topics: 'sport', editorial: '1' };
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    form.append('file', new Blob([randomUUID()]), 'stock.txt');
    stock.push((await post('/v1/assets', seller, form)).id);
  }
  async function orderWhile(goesOn, pauseMs) {
    const times = [];
    while (stock.length > 0 && goesOn(times.length)) {
      const startedAt = performance.now();
      await post('/v1/orders', buyer, { asset: stock.pop(), licence: 'editorial', price: 1 });
      times.push(performance.now() - startedAt);
      await pause(pauseMs);
    }
    return times;
  }
  return { seller, orderWhile };
}

async function runPublish(shoot, variables) {
  const args = [CLI, 'publish', shoot, '--topic', 'sport', '--editorial', '50', '--json'];
  const startedAt = performance.now();
  const options = { env: { ...env, ...variables }, stdio: ['ignore', 'pipe', 'inherit'] };
  const child = spawn(process.execPath, args, options);
  let used = { cpu: 0, peak: 0 };
  let filed = 0;
  const sampler = setInterval(() => (used = usage(child.pid) ?? used), 50);
  createInterface(child.stdout).on('line', () => filed++);
  const [status] = await once(child, 'close').finally(() => clearInterval(sampler));
  if (status !== 0 || filed !== COUNT) throw new Error(`publish filed ${filed}, status ${status}`);
  return { ...used, seconds: (performance.now() - startedAt) / 1000 };
}

function latencies(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => Math.round(sorted[Math.ceil(sorted.length * share) - 1]);
  return `median ${at(0.5)} ms, 95% ${at(0.95)} ms, worst ${at(1)} ms (${times.length} orders)`;
}

const report = (name, text) => console.log(`  ${name.padEnd(28)}${text}`);

async function measure(folder) {
  const [shoot, dataDir] = [join(folder, 'shoot'), join(folder, 'data')];
  const { files, megabytes } = await writeShoot(shoot);
  console.log(
    `${COUNT} JPEGs of ${PIXELS.width} × ${PIXELS.height}, ${megabytes.toFixed(1)} MB each`,
  );
  const cpuBefore = usage(process.pid).cpu;
  const floor = await sharpAlone(files);
  const floorCpu = usage(process.pid).cpu - cpuBefore;
  const each = (cpu) => `${Math.round((1000 * cpu) / COUNT)} ms`;
  report('sharp alone', `${floor.toFixed(1)} s`);

  await withGateway(dataDir, async ({ url, pid }) => {
    const adminToken = fs.readFileSync(join(dataDir, 'admin.token'), 'utf8').trim();
    const { seller, orderWhile } = await openMarket(url, adminToken);
    const idle = await orderWhile((count) => count < IDLE_ORDERS, 20);
    const variables = {
      HYPERPUBSUB_HOME: join(folder, 'home'),
      HYPERPUBSUB_GATEWAY: url,
      HYPERPUBSUB_TOKEN: seller,
    };
    const before = usage(pid);
    let filing = true;
    // Paced so that the stock lasts for a run of three times the floor.
    const pauseMs = Math.max(ORDER_PAUSE_MS, (3000 * floor) / LOADED_ORDERS);
    const [cli, loaded] = await Promise.all([
      runPublish(shoot, variables).finally(() => (filing = false)),
      orderWhile(() => filing, pauseMs),
    ]);
    const after = usage(pid);
    const share = (cpu) => `${Math.round((100 * cpu) / cli.seconds)}%`;
    report(
      'publish',
      `${cli.seconds.toFixed(1)} s, ${(cli.seconds / floor).toFixed(2)} × sharp alone`,
    );
    report(
      `CPU, of ${CORES * 100}%`,
      `gateway ${share(after.cpu - before.cpu)}, CLI ${share(cli.cpu)}`,
    );
    report(
      'CPU time a photo',
      `sharp alone ${each(floorCpu)}, gateway ${each(after.cpu - before.cpu)}, CLI ${each(cli.cpu)}`,
    );
    report('peak memory', `gateway ${Math.round(after.peak)} MiB, CLI ${Math.round(cli.peak)} MiB`);
    report('orders, idle', latencies(idle));
    report('orders, while filing', latencies(loaded));
    const again = await runPublish(shoot, variables);
    report('publish again, all skipped', `${again.seconds.toFixed(1)} s`);
  });
}

async function main() {
  if (!Number.isInteger(COUNT) || COUNT < 1)
    throw new Error('COUNT must be a whole number from 1.');
  if (process.platform !== 'linux') throw new Error('CPU and memory are read on Linux only.');
  const load = `load average ${loadavg()[0].toFixed(1)}`;
  console.log(`Node.js ${process.version}, ${CORES} × ${cpus()[0]?.model}, ${load}`);
  const folder = fs.mkdtempSync(join(tmpdir(), 'hps-measure-'));
  try {
    await measure(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { keysOf, useScriptedLedgers } from '../support/scripted-ledger';

const children: ChildProcess[] = [];
afterEach(() => Promise.all(children.splice(0).map(kill)));

const { open, newDir } = useScriptedLedgers();

const PRELUDE = `
  const ts = require('typescript');
  const { compilerOptions } = require('./tsconfig.json');
  require.extensions['.ts'] = (module, path) => {
    const source = require('node:fs').readFileSync(path, 'utf8');
    const options = { compilerOptions: { ...compilerOptions, module: 'commonjs' } };
    module._compile(ts.transpileModule(source, options).outputText, path);
  };
  const { openScripted, endings } = require('./test/support/scripted-ledger');
`;

/** Runs `body` in another process that has the ledger open, and gives the lines that it prints. */
function inChild(dir: string, body: string, fileSizeLimit = 'unlimited') {
  const program = `${PRELUDE}
    openScripted({ dir: ${JSON.stringify(dir)} }).then(async ({ ledger, put, get }) => { ${body} });`;
  const command = `ulimit -f ${fileSizeLimit} && exec "$0" -e "$1"`;
  const child = spawn('sh', ['-c', command, process.execPath, program], {
    cwd: join(__dirname, '../..'),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  children.push(child);
  return { child, lines: createInterface({ input: child.stdout }) };
}

async function kill(child: ChildProcess) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill('SIGKILL');
  await once(child, 'exit');
}

test('after kill -9 the folder is free, and holds all that was acknowledged, whole', async () => {
  const dir = newDir();
  const { child, lines } = inChild(
    dir,
    `for (let n = 1; ; n++) {
       await put({ ['k' + n]: 'x', count: String(n) });
       console.log(n);
     }`,
  );
  let acknowledged = 0;
  for await (const line of lines) {
    acknowledged = Number(line);
    if (acknowledged !== 50) continue;
    await expect(open({ dir })).rejects.toThrow(/in use/);
    await kill(child);
  }

  const { get, evaluate, put } = await open({ dir });
  const count = Number(await get('count'));
  expect(acknowledged).toBeGreaterThanOrEqual(50);
  expect(count).toBeGreaterThanOrEqual(acknowledged);
  expect(await evaluate((stub) => keysOf(stub.getStateByRange('k', 'l')))).toHaveLength(count);
  expect((await put({ after: 'x' })).block).toBe(count + 1);
});

test('a refused second opening in one process does not free the folder for others', async () => {
  const { dir } = await open();
  await expect(open({ dir })).rejects.toThrow(/in use/);
  const program = `new (require('libsql'))(process.argv[1]).exec('BEGIN EXCLUSIVE')`;
  const child = spawn(process.execPath, ['-e', program, join(dir, 'ledger.lock')], {
    cwd: __dirname,
  });
  children.push(child);
  expect((await child.stderr.toArray()).join('')).toContain('SQLITE_BUSY');
});

test('a block that does not fit on the disk fails whole, and the ledger carries on', async () => {
  const dir = newDir();
  // The shell counts in units of 512 or 1,024 bytes, so no file grows past 1 MiB.
  const { lines } = inChild(
    dir,
    `await put({ before: 'x' });
     const ended = await endings(put({ large: 'x'.repeat(2 ** 21) }), put({ beside: 'x' }, 'admin'));
     const { block } = await put({ after: 'x' });
     console.log(JSON.stringify({ ended, block, large: await get('large') }));`,
    '1024',
  );
  const printed: unknown[] = [];
  for await (const line of lines) printed.push(JSON.parse(line));
  expect(printed).toEqual([{ ended: ['unavailable', 'unavailable'], block: 2, large: '' }]);

  await kill(children[0]);
  const { evaluate, get, ledger } = await open({ dir });
  expect(await evaluate((stub) => keysOf(stub.getStateByRange('', '')))).toEqual([
    'after',
    'before',
  ]);
  expect(await get('beside', 'admin')).toBe('');
  expect((await ledger.block('trades', 2))?.previousHash).toEqual(
    (await ledger.block('trades', 1))?.hash,
  );
});

test('the ledger prints nothing, loads no gRPC, and leaves a crash fatal', async () => {
  const { child, lines } = inChild(
    newDir(),
    `await ledger.evaluate('trades', 'Missing', []).catch(() => {});
     console.log(JSON.stringify({
       loaded: Object.keys(require.cache).filter((path) => /grpc|fabric-shim/.test(path)),
       handlers: ['uncaughtException', 'unhandledRejection'].map((name) => process.listenerCount(name)),
       level: process.env.CORE_CHAINCODE_LOGGING_LEVEL,
     }));`,
  );
  const exited = once(child, 'exit');
  const printed: string[] = [];
  for await (const line of lines) printed.push(line);
  expect(printed).toEqual(['{"loaded":[],"handlers":[0,0]}']);
  expect(await exited).toEqual([0, null]);
});

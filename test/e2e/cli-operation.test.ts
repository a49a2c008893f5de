import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { drawPhoto } from '../support/photos';
import { CLI, runCli, type Serve, spawnCli, startServe } from '../support/serve';

const run = promisify(execFile);

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "hps it's "));
});
afterEach(() => rmSync(folder, { recursive: true, force: true }));

describe('what is loaded', () => {
  const SERVER_CODE =
    /dist\/(gateway|network|chaincode)\/|http-server|sealed\/serve|node_modules\/(express|sharp|libsql|fabric)/;
  const FOR_HELP =
    /\/commander\/|\/(spy\.js|package\.json)$|client-cli\/(main|program|.*flags|shared\/exit|terminal\/(pipes|safe-text))\.js$/;

  async function modulesLoadedBy(...args: string[]) {
    const spy = join(folder, 'spy.js');
    writeFileSync(
      spy,
      "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')))",
    );
    return (await run(process.execPath, ['--require', spy, ...args])).stderr;
  }

  test.each([[['--help']], [['serve', '--help']], [['--version']]])(
    '%j loads only commander and the flags',
    async (args) => {
      const modules = await modulesLoadedBy(CLI, ...args);
      expect(modules).toContain('commander');
      expect(modules).not.toMatch(SERVER_CODE);
      expect(modules).not.toContain('zod');
      const others = modules.split('\n').filter((path) => path !== '' && !FOR_HELP.test(path));
      expect(others).toEqual([]);
    },
  );

  test('the library loads no server code', async () => {
    const script = `
      const { Client, createToken } = require(process.argv[1]);
      const client = new Client({ gateways: ['http://127.0.0.1'], token: createToken('pia') });
      client.sealed(process.argv[2]);`;
    const modules = await modulesLoadedBy('-e', script, join(dirname(CLI), '../client'), folder);
    expect(modules).toContain('client/client.js');
    expect(modules).toContain('client/sealed/index.js');
    expect(modules).not.toMatch(SERVER_CODE);
  });
});

describe('serve', () => {
  let serve: Serve | undefined;
  afterEach(() => serve?.stop());

  test('prints next steps that work when pasted, and stops cleanly', async () => {
    serve = await startServe({ dataDir: join(folder, 'data') });
    const [, steps] = /terminal:\n(.*?)\n\n/s.exec(serve.stdout());
    const env = { PATH: process.env.PATH, HYPERPUBSUB_HOME: join(folder, 'home') };

    const { stdout } = await run('sh', ['-ec', `${steps}\nhyperpubsub wallet`], { env });

    expect(stdout).toContain('cal has 500 coins.');
    expect(await serve.stop()).toBe(0);
  });

  test('says how to open the web page, and how the admin logs in there', async () => {
    serve = await startServe();

    expect(serve.stdout()).toContain(`Open ${serve.url} in a browser`);
    expect(serve.stdout()).toContain('"Use a token"');
  });

  test('says where its stores are', async () => {
    const [store, backup] = [join(folder, 'one'), join(folder, 'two')];

    serve = await startServe({ args: ['--store', store, '--backup-store', backup] });

    expect(serve.stdout()).toContain(`Files are kept in ${store}, with a backup in ${backup}\n`);
  });

  test.each([
    [['--stor=s3://a:hush@127.0.0.1/b']],
    [['--stor=a:hush@127.0.0.1/b']],
    [['--log-level', 's3://a:b/c@d hush@127.0.0.1/b']],
    [['--port', `s3://a:${'hush'.repeat(30)}@127.0.0.1/b`]],
  ])('does not repeat the secret in %j', async (args) => {
    const { status, stderr } = await runCli(['serve', ...args], { cwd: folder });

    expect(status).toBe(2);
    expect(stderr).toContain('…@127.0.0.1/b');
    expect(stderr).not.toContain('hush');
  });

  test('names a port or a folder in use, in one line', async () => {
    serve = await startServe();
    const { port } = new URL(serve.url);

    const samePort = await runCli([
      'serve',
      '--data',
      folder,
      '--port',
      port,
      '--log-level',
      'silent',
    ]);
    const sameFolder = await runCli([
      'serve',
      '--data',
      serve.dataDir,
      '--port',
      '0',
      '--log-level',
      'silent',
    ]);

    expect([samePort.status, sameFolder.status]).toEqual([1, 1]);
    expect(samePort.stderr.trim().split('\n')).toEqual([expect.stringContaining(port)]);
    expect(sameFolder.stderr.trim().split('\n')).toEqual([expect.stringContaining(serve.dataDir)]);
  });

  test('takes its settings from variables, and stops on SIGINT', async () => {
    serve = await startServe({ env: { HYPERPUBSUB_REGISTRATION: 'closed' } });
    const refused = await runCli([
      'register',
      'eve',
      '--role',
      'customer',
      '--json',
      '--gateway',
      serve.url,
    ]);
    expect(JSON.parse(refused.stderr).code).toBe('registration_closed');

    process.kill(serve.pid, 'SIGINT');
    expect(await serve.stop()).toBe(0);
  });
});

describe('demo', () => {
  const SLOW_MS = 180_000;
  const scratch = () => join(folder, 'tmp');
  const options = () => ({
    cwd: folder,
    env: { TMPDIR: scratch(), HYPERPUBSUB_TOKEN: 'not for the demo' },
  });
  beforeEach(() => {
    mkdirSync(scratch());
    mkdirSync(join(folder, 'mine'));
    writeFileSync(join(folder, 'mine', 'a.jpg'), 'not a picture');
  });

  test(
    'tells the story on its sample pictures, and cleans up',
    async () => {
      const result = await runCli(['demo'], options());
      expect(result).toEqual({
        status: 0,
        stdout: expect.stringContaining('pia published these bytes'),
        stderr: '',
      });
      expect(readdirSync(scratch())).toEqual([]);
    },
    SLOW_MS,
  );

  test(
    "carries on past a refused file in the user's folder",
    async () => {
      writeFileSync(join(folder, 'mine', 'b.png'), await drawPhoto('b', { format: 'png' }));
      const { status, stdout } = await runCli(['demo', 'mine'], options());
      expect(stdout).toContain('1 published, 1 failed');
      expect(status).toBe(0);
    },
    SLOW_MS,
  );

  test('fails if nothing can be published', async () => {
    const result = await runCli(['demo', 'mine'], options());
    expect(result).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('none of the files'),
    });
    expect(readdirSync(scratch())).toEqual([]);
  });

  test('stops its gateway and cleans up on Ctrl-C', async () => {
    const demo = spawnCli(['demo'], options());
    const [, url] = await demo.printed(/ready at (\S+)\n/);
    demo.child.kill('SIGINT');

    expect((await demo.ended).status).toBe(130);
    expect(readdirSync(scratch())).toEqual([]);
    await expect(fetch(`${url}/health`)).rejects.toThrow();
  });
});

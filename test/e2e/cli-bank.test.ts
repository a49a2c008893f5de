import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { encode } from 'iconv-lite';
import { shellWord } from '../../client-cli/terminal/safe-text';
import { useDesk } from '../support/cli-desk';
import { CLI } from '../support/serve';

const desk = useDesk();
const hasScript = /util-linux/.test(String(spawnSync('script', ['--version']).stdout));
let files = 0;

/** Saves a file, and gives the command that mints from it. */
function mintFrom(content: string | Buffer): string[] {
  const path = desk.path(`bank${++files}.csv`);
  writeFileSync(path, content);
  return ['admin', 'mint', '--from', path];
}
const mintRows = (...rows: string[]) => mintFrom(['account;amount;reference', ...rows].join('\n'));

test("a spreadsheet's file is shown first, minted on --yes, and safe to run again", async () => {
  const [cal, dan] = [await desk.account('customer'), await desk.account('customer')];
  const text = `Überweisungen\r\n\r\nCustomer\tCredit\tTransaction ID\r\n${cal.name.toUpperCase()}\t1.200,00\tA-1\r\n\t\t\r\n${dan.name}\t30\tA-2\r\n`;
  const command = mintFrom(encode(text, 'utf-16le', { addBOM: true }));

  const dry = await desk.admin().run([...command, '--dry-run', '--yes']);
  expect(dry.status).toBe(0);
  expect(dry.stdout).toMatch(new RegExp(`4 +${cal.name} +1,200 +A-1 +to mint`));
  const unasked = await desk.admin().run(command);
  expect(unasked).toMatchObject({ status: 2, stderr: expect.stringMatching(/--yes.*1,230 coins/) });
  expect(await cal.balance()).toBe(0);

  const first = await desk.admin().run([...command, '--yes']);
  expect(first).toMatchObject({ status: 0, stdout: '2 rows minted (1,230 coins).\n' });
  expect(await desk.admin().lines([...command, '--yes'])).toMatchObject([
    { row: 4, account: cal.name, amount: 1200, reference: 'A-1', status: 'already_minted' },
    { row: 6, status: 'already_minted' },
  ]);
  expect([await cal.balance(), await dan.balance()]).toEqual([1200, 30]);
});

test('two runs at once mint each row once', async () => {
  const cal = await desk.account('customer');
  const command = mintRows(...Array.from({ length: 30 }, (_, at) => `${cal.name};5;B-${at}`));
  const runs = await Promise.all([1, 2].map(() => desk.admin().lines([...command, '--yes'])));
  expect(runs.flat().filter(({ status }) => status === 'minted')).toHaveLength(30);
  expect(await cal.balance()).toBe(150);
});

test('an ambiguous amount names its row and mints nothing, until --decimal settles it', async () => {
  const cal = await desk.account('customer');
  const command = [...mintRows(`${cal.name};5;C-1`, `${cal.name};1.000;C-2`), '--yes'];
  const { status, stderr } = await desk.admin().run(command);
  expect(status).toBe(1);
  expect(stderr).toMatch(/Row 3: The amount "1.000" is ambiguous/);
  expect(await cal.balance()).toBe(0);
  await desk.admin().lines([...command, '--decimal', 'comma']);
  expect(await cal.balance()).toBe(1005);
});

test('an unknown account or a used reference stops the whole file', async () => {
  const cal = await desk.account('customer', 10);
  const command = mintRows(`${cal.name};5;D-1`, 'nobody;5;D-2', `${cal.name};11;${cal.name}`);
  const { status, stderr } = await desk.admin().run([...command, '--yes']);
  expect(status).toBe(1);
  expect(stderr).toMatch(/Row 3: There is no account nobody.*\nRow 4: .*already minted 10 coins/);
  expect(await cal.balance()).toBe(10);
});

test('running a file again does not undo a reversal', async () => {
  const cal = await desk.account('customer');
  const { mint } = await desk.admin().json([...mintRows(`${cal.name};40;E-1`), '--yes']);
  await desk.admin().json(['admin', 'reverse', mint, '--reason', 'Recalled by the bank']);
  const longer = mintRows(`${cal.name};40;E-1`, `${cal.name};2;E-2`);
  const steps = await desk.admin().lines([...longer, '--yes']);
  expect(steps.map(({ status }) => status)).toEqual(['reversed', 'minted']);
  expect(await cal.balance()).toBe(2);
});

test('--columns names the headings, and only an admin mints', async () => {
  const cal = await desk.account('customer');
  const command = [...mintFrom(`Payer,Sum,Reference\n${cal.name},7,F-1`), '--yes'];
  const named = [...command, '--columns', 'account=payer,amount=sum'];
  expect((await desk.admin().run(command)).stderr).toMatch(/no column for the account/);
  expect((await desk.admin().run([...command, '--columns', 'payer'])).status).toBe(2);
  expect(await cal.run(named)).toMatchObject({ status: 1, stderr: expect.stringMatching(/admin/) });
  await desk.admin().lines(named);
  expect(await cal.balance()).toBe(7);
});

(hasScript ? test : test.skip)('in a terminal it mints only on a yes', async () => {
  const cal = await desk.account('customer');
  const words = [process.execPath, CLI, ...mintRows(`${cal.name};9;G-1`)];
  const { home, env } = desk.admin().options();
  for (const [typed, status, balance] of [
    ['\r', 1, 0],
    ['y\r', 0, 9],
  ] as const) {
    const child = spawn('script', ['-qec', words.map(shellWord).join(' '), '/dev/null'], {
      env: { PATH: process.env.PATH, HYPERPUBSUB_HOME: home, ...env },
    });
    let screen = '';
    child.stdout.setEncoding('utf8').on('data', (text) => {
      const wasAsked = screen.includes('[y/N]');
      screen += text;
      if (!wasAsked && screen.includes('[y/N]')) child.stdin.write(typed);
    });
    expect((await once(child, 'close'))[0]).toBe(status);
    expect(screen).toMatch(/G-1 +to mint[^]*Mint 9 coins from 1 row\?/);
    expect(await cal.balance()).toBe(balance);
  }
});

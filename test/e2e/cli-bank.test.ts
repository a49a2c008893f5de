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

test('an ambiguous amount is a question and mints nothing, until --decimal settles it', async () => {
  const cal = await desk.account('customer');
  const command = [...mintRows(`${cal.name};5;C-1`, `${cal.name};1.000;C-2`), '--yes'];
  const { status, stderr } = await desk.admin().run(command);
  expect(status).toBe(2);
  expect(stderr).toMatch(/The amount "1.000" is ambiguous[^]*--decimal comma +for 1000/);
  expect(await cal.balance()).toBe(0);
  await desk.admin().lines([...command, '--decimal', 'comma']);
  expect(await cal.balance()).toBe(1005);
});

test('an unknown account or a used reference is left to assign, and holds up no other', async () => {
  const cal = await desk.account('customer', 10);
  const command = mintRows(`${cal.name};5;D-1`, 'nobody;5;D-2', `${cal.name};11;${cal.name}`);
  const { status, stderr } = await desk.admin().run([...command, '--yes']);
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /Row 3: There is no account "nobody".*\nRow 4: .*already minted .*10 coins/,
  );
  expect(await cal.balance()).toBe(15);
  const assign = (to: string) => desk.admin().run([...command, '--yes', '--assign', to]);
  expect((await assign(`4=${cal.name}`)).stderr).toContain('cannot be assigned');
  for (let run = 0; run < 2; run++) await assign(`3=${cal.name}:7`);
  expect(await cal.balance()).toBe(22);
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
  expect((await desk.admin().run(command)).stderr).toMatch(/--columns '?amount=Sum/);
  expect((await desk.admin().run([...command, '--columns', 'payer'])).status).toBe(2);
  expect(await cal.run(named)).toMatchObject({ status: 1, stderr: expect.stringMatching(/admin/) });
  await desk.admin().lines(named);
  expect(await cal.balance()).toBe(7);
});

test('a column that could mark direction stops the run until --money-in answers', async () => {
  const [cal, dan] = [await desk.account('customer'), await desk.account('customer')];
  const credit = `Name;Reference;Amount;D/K\n${cal.name};H-1;1200.00;K`;
  const both = [...mintFrom(`${credit}\n${dan.name};H-2;30.00;D`), '--yes'];
  expect(await desk.admin().run(both)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/"D\/K"[^]*--money-in '?D\/K=K[^]*--money-in '?D\/K=D/),
  });
  expect(await cal.balance()).toBe(0);
  await desk.admin().lines([...both, '--money-in', 'D/K=K']);
  await desk
    .admin()
    .lines([...mintFrom(`${credit}\n${dan.name};H-3;30.00;D\n${dan.name};H-4;4.00;K`), '--yes']);
  expect([await cal.balance(), await dan.balance()]).toEqual([1200, 4]);
});

/** Runs a command as the admin, and types one answer at each question. */
async function inTerminal(command: string[], ...answers: string[]) {
  const words = [process.execPath, CLI, ...command];
  const { home, env } = desk.admin().options();
  const child = spawn('script', ['-qec', words.map(shellWord).join(' '), '/dev/null'], {
    env: { PATH: process.env.PATH, HYPERPUBSUB_HOME: home, ...env },
  });
  let screen = '';
  let answered = 0;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    screen += text;
    if (screen.split(/\[y\/N\]|Enter to (?:stop|leave it):/).length - 1 > answered)
      child.stdin.write(`${answers[answered++]}\r`);
  });
  const [status] = await once(child, 'close');
  return { status, screen };
}

(hasScript ? test : test.skip)(
  'in a terminal it asks about direction, even with --yes',
  async () => {
    const cal = await desk.account('customer');
    const command = [...mintFrom(`Name;Ref;Amount;Suund\n${cal.name};I-1;8;Sisse`), '--yes'];
    const declined = await inTerminal(command, '');
    expect(declined).toMatchObject({ status: 1, screen: expect.stringMatching(/1 +"Sisse"/) });
    expect(await cal.balance()).toBe(0);
    expect((await inTerminal(command, '1')).status).toBe(0);
    expect(await cal.balance()).toBe(8);
  },
);

(hasScript ? test : test.skip)('in a terminal it mints only on a yes', async () => {
  const cal = await desk.account('customer');
  const command = mintRows(`${cal.name};9;G-1`);
  for (const [typed, expected, balance] of [
    ['', 1, 0],
    ['y', 0, 9],
  ] as const) {
    const { status, screen } = await inTerminal(command, typed);
    expect(status).toBe(expected);
    expect(screen).toMatch(/G-1 +to mint[^]*Mint 9 coins from 1 row\?/);
    expect(await cal.balance()).toBe(balance);
  }
});

(hasScript ? test : test.skip)('in a terminal it asks whose a payment is', async () => {
  const cal = await desk.account('customer');
  const command = mintFrom('Date;Payer;Credit\n15.12.2026;Cal Smith Ltd;6,00');
  expect((await inTerminal(command, 'nobody', cal.name, 'y')).status).toBe(0);
  expect(await cal.balance()).toBe(6);
});

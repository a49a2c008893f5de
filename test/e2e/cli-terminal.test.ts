import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { shellWord } from '../../client-cli/terminal/safe-text';
import { useDesk } from '../support/cli-desk';
import { CLI } from '../support/serve';

const hasScript = /util-linux/.test(String(spawnSync('script', ['--version']).stdout));
if (!hasScript)
  process.stderr.write('\nSKIPPED "in a terminal": it needs util-linux\'s script\n\n');

(hasScript ? describe : describe.skip)('in a terminal', () => {
  const desk = useDesk();

  /** Runs the command in a pseudo-terminal, typing each answer once its question has appeared. */
  async function converse(
    who: ReturnType<typeof desk.person>,
    args: string[],
    dialogue: string[][],
  ) {
    const { home, cwd, env } = who.options();
    const command = [process.execPath, CLI, ...args].map(shellWord).join(' ');
    const child = spawn('script', ['-qec', command, '/dev/null'], {
      cwd,
      env: { PATH: process.env.PATH, HYPERPUBSUB_HOME: home, ...env },
    });
    let screen = '';
    child.stdout.setEncoding('utf8').on('data', (text) => {
      screen += text;
      if (dialogue[0] && screen.includes(dialogue[0][0])) child.stdin.write(dialogue.shift()[1]);
    });
    const [status] = await once(child, 'close');
    return { status, screen };
  }

  test('register asks for a password twice and never shows it', async () => {
    const ada = desk.person('ada');
    const { status, screen } = await converse(
      ada,
      ['register', 'ada', '--role', 'customer'],
      [
        ['Choose a password', 'correct horse\r'],
        ['Repeat it', 'correct horse\r'],
      ],
    );

    expect(status).toBe(0);
    expect(screen).not.toContain('horse');
    const login = await ada.run(['login', 'ada', '--password-stdin'], { stdin: 'correct horse' });
    expect(login.status).toBe(0);
  });

  test('buy shows the terms, and spends only on a yes', async () => {
    const [pia, cal] = [await desk.account('photographer'), await desk.account('customer', 80)];
    const { id } = await pia.json([
      'publish',
      await desk.picture(),
      '--topic',
      'sport',
      '--editorial',
      '50',
    ]);

    for (const [typed, status, balance] of [
      ['\r', 1, 80],
      ['\x03', 130, 80],
      ['y\r', 0, 30],
    ] as const) {
      const result = await converse(
        cal,
        ['buy', id, '--licence', 'editorial'],
        [['for 50 coins? [y/N]', typed]],
      );
      expect(result).toEqual({ status, screen: expect.stringContaining('Worldwide') });
      expect(await cal.balance()).toBe(balance);
    }
  });

  test('withdraw asks first, and relist undoes it', async () => {
    const pia = await desk.account('photographer');
    const offer = ['--topic', 'sport', '--editorial', '50'];
    const { id } = await pia.json(['publish', await desk.picture(), ...offer]);
    const statusAfter = async (typed: string) => {
      await converse(pia, ['withdraw', id], [['off sale? [y/N]', typed]]);
      return (await pia.json(['show', id])).status;
    };

    expect([await statusAfter('\r'), await statusAfter('y\r')]).toEqual(['available', 'withdrawn']);
    expect((await pia.json(['relist', id])).status).toBe('available');
  });
});

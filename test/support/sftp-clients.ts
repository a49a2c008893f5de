import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Ending, environment, startProcess } from './process';

export interface SftpLogin {
  username: string;
  password: string;
  sftp: { port: number };
}

/** Runs a stock program with a home of its own, and answers OpenSSH's question for the password. */
async function run(
  program: string,
  args: (ssh: string[]) => string[],
  { password }: SftpLogin,
  cwd: string,
  stdin?: string,
): Promise<Ending> {
  const home = mkdtempSync(join(tmpdir(), 'hps-ssh-'));
  writeFileSync(join(home, 'askpass'), `#!/bin/sh\necho ${password}\n`, { mode: 0o700 });
  const settings = [
    `UserKnownHostsFile=${home}/hosts`,
    'StrictHostKeyChecking=no',
    'PubkeyAuthentication=no',
    'BatchMode=no',
    'NumberOfPasswordPrompts=1',
  ];
  const ssh = ['-F/dev/null', ...settings.map((setting) => `-o${setting}`)];
  const env = environment({
    HOME: home,
    SSH_ASKPASS: join(home, 'askpass'),
    SSH_ASKPASS_REQUIRE: 'force',
  });
  return startProcess(program, args(ssh), { cwd, env, stdin }).ended.finally(() =>
    rmSync(home, { recursive: true }),
  );
}

export function openSsh(
  program: 'sftp' | 'ssh',
  login: SftpLogin,
  cwd: string,
  commands: string,
): Promise<Ending> {
  const target = [`-oPort=${login.sftp.port}`, `${login.username}@127.0.0.1`];
  if (program === 'ssh') return run(program, (ssh) => [...ssh, ...target, commands], login, cwd);
  return run(program, (ssh) => [...ssh, '-b-', ...target], login, cwd, commands);
}

export function curl(
  login: SftpLogin,
  cwd: string,
  path: string,
  ...flags: string[]
): Promise<Ending> {
  const { username, password, sftp } = login;
  const url = `sftp://127.0.0.1:${sftp.port}/${path}`;
  return run(
    'curl',
    () => ['-qsSk', '--noproxy', '*', '-u', `${username}:${password}`, ...flags, url],
    login,
    cwd,
  );
}

export function lftp(login: SftpLogin, cwd: string, commands: string): Promise<Ending> {
  const { username, password, sftp } = login;
  const script = (ssh: string[]) =>
    `set cmd:fail-exit on; set net:max-retries 1; set sftp:connect-program "ssh -a -x ${ssh.join(' ')}"; ` +
    `open -u ${username},${password} sftp://127.0.0.1:${sftp.port}; ${commands}`;
  return run('lftp', (ssh) => ['--norc', '-c', script(ssh)], login, cwd);
}

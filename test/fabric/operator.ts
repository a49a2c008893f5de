import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawPhoto } from '../support/photos';
import { runCli } from '../support/serve';

/** Runs a command that must succeed, and gives what it printed, a value a line. */
export async function results(args: string[], options = {}) {
  const { status, stdout, stderr } = await runCli([...args, '--json'], options);
  if (status !== 0) throw new Error(`${args.join(' ')} ended with ${status}:\n${stderr}`);
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Runs a command that must be refused for the way things are set up, and gives the reason. */
export async function refusal(args: string[], options = {}): Promise<string> {
  const { status, stdout, stderr } = await runCli([...args, '--json'], options);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  const { code, detail } = JSON.parse(stderr);
  expect(code).toBe('setup');
  return detail;
}

/** Pia publishes through one gateway, and Cal buys through another. Profiles go into `home`. */
export async function sellPhoto(home: string, tokenFile: string, seller: string, buyer = seller) {
  const at = async (gateway: string, line: string, ...rest: string[]) =>
    (await results([...line.split(' '), ...rest, '--gateway', gateway], { home }))[0];
  await at(seller, 'register pia --role photographer --no-password');
  await at(buyer, 'register cal --role customer --no-password');
  await at(seller, 'admin mint cal 500 --reference first --token-file', tokenFile);

  const [photo, bought] = [join(home, 'photo.jpg'), join(home, 'bought.jpg')];
  writeFileSync(photo, await drawPhoto('for sale'));
  const { id } = await at(seller, 'publish --topic sport --editorial 50 --profile pia', photo);
  await at(buyer, `buy ${id} --licence editorial --yes --output`, bought);
  expect(readFileSync(bought).equals(readFileSync(photo))).toBe(true);
  return id as string;
}

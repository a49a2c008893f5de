import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { byChannel } from '../../../protocol/channels';
import { networkDown, networkStatus, networkUp } from '..';

const PROGRAMS = ['peer', 'orderer', 'configtxgen', 'configtxlator', 'cryptogen', 'osnadmin'];
const chosenBin = process.env.FABRIC_BIN;
let root: string;
let dir: string;

// Nothing here gets as far as needing Fabric, so its programs are stand-ins that fail.
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'hps-up-'));
  dir = join(root, 'network');
  for (const name of PROGRAMS) {
    writeFileSync(join(root, name), '#!/bin/sh\necho out of order >&2; exit 1', { mode: 0o700 });
  }
  process.env.FABRIC_BIN = root;
});

afterEach(() => {
  if (chosenBin === undefined) delete process.env.FABRIC_BIN;
  else process.env.FABRIC_BIN = chosenBin;
  rmSync(root, { recursive: true });
});

const setupError = (message: RegExp) => ({
  name: 'SetupError',
  message: expect.stringMatching(message),
});

test('missing programs are named, with where to get them, before anything is written', async () => {
  rmSync(join(root, 'osnadmin'));

  await expect(networkUp({ dir })).rejects.toMatchObject(
    setupError(/: osnadmin\. .*https:\/\/github\.com\/hyperledger\/fabric\/releases/),
  );
  expect(readdirSync(root)).not.toContain('network');
});

test.each([
  [{ peers: 0 }, /peers must be from 1/],
  [{ orderers: 1.5 }, /orderers must be from 1/],
  [{ peers: 1, endorsements: 2 }, /endorsements must be from 1 to 1/],
  [{ names: byChannel((role) => ({ channel: 'one', chaincode: role })) }, /four different/],
  [{ names: byChannel((role) => ({ channel: `A${role}`, chaincode: role })) }, /name a channel/],
  [{ names: byChannel((role) => ({ channel: role, chaincode: 'a b' })) }, /name a chaincode/],
])('%j is refused', async (shape, message) => {
  await expect(networkUp({ dir, ...shape })).rejects.toMatchObject(setupError(message));
  expect(readdirSync(dir)).toEqual([]);
});

test('a folder with other files in it is not taken over', async () => {
  await expect(networkUp({ dir: root })).rejects.toMatchObject(setupError(/holds other files/));
});

test('a folder from a newer version is refused', async () => {
  mkdirSync(dir);
  writeFileSync(join(dir, 'network.json'), '{"format": 3}');
  await expect(networkUp({ dir })).rejects.toMatchObject(setupError(/newer HyperPubSub/));
});

test("a program's own complaint is passed on", async () => {
  await expect(networkUp({ dir })).rejects.toMatchObject(setupError(/cryptogen: out of order/));
  expect(networkStatus(dir).state).toBe('stopped');
});

test('down and status say when there is no network', async () => {
  await expect(networkDown(dir)).rejects.toMatchObject(setupError(/There is no network/));
  expect(() => networkStatus(dir)).toThrow(/There is no network/);
});

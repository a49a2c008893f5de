import { join } from 'node:path';
import { formatNames } from '../../network/channel-names';
import { DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { gatewayOptions } from '../serve/options';
import { channelNames } from './connection';
import { initOptions, upOptions } from './options';

const usage = (message: string) =>
  expect.objectContaining({ status: 2, message: expect.stringContaining(message) });

const PROFILE = { connectionProfile: 'p.yaml', identity: 'msp', mspId: 'Org1MSP' };
const CONNECTION = { profile: 'p.yaml', identity: { mspDir: 'msp', mspId: 'Org1MSP' } };

describe('--channels', () => {
  test('what is left out is called after its role, and the names print as they were given', () => {
    const names = channelNames('photos=pics, trades=deals:tradecc');
    expect(names).toEqual({
      ...DEFAULT_CHANNEL_NAMES,
      photos: { channel: 'pics', chaincode: 'photos' },
      trades: { channel: 'deals', chaincode: 'tradecc' },
    });
    expect(formatNames(names)).toBe('photos=pics,trades=deals:tradecc');
  });

  test.each([
    ['pics', 'the roles are clients, admin, photos, trades'],
    ['fotos=pics', 'cannot take "fotos=pics"'],
    ['photos=', 'cannot take'],
    ['photos=a,photos=b', 'names photos twice'],
    ['photos=Pics', 'cannot name a channel'],
    [`photos=${'p'.repeat(101)}`, 'cannot name a channel'],
    ['photos=pics:', 'cannot name a chaincode'],
    ['photos=pics:a:b', 'cannot name a chaincode'],
    ['photos=trades', 'four different names'],
  ])('%s is wrong usage', (given, message) => {
    expect(() => channelNames(given)).toThrow(usage(message));
  });
});

describe('serve', () => {
  const serve = (flags: object) =>
    gatewayOptions({
      data: 'data',
      port: '0',
      host: '127.0.0.1',
      registration: 'open',
      rateLimit: 'on',
      logLevel: 'info',
      ...flags,
    });

  test("gateways on a network's folder share a store in it, unless told otherwise", () => {
    expect(serve({}).store).toBeUndefined();
    expect(serve({ network: 'net' }).store).toBe(join('net', 'store'));
    expect(serve({ network: 'net', store: 'a', backupStore: 'b' })).toMatchObject({
      store: 'a',
      backupStore: 'b',
    });
  });

  test('a profile comes with its identity, names, connector and peer', () => {
    const flags = { store: 's', channels: 'photos=pics', sdk: 'fabric-network', peer: '1' };
    expect(serve({ ...PROFILE, ...flags })).toMatchObject({
      connection: CONNECTION,
      names: { photos: { channel: 'pics' } },
      sdk: 'fabric-network',
      peer: '1',
    });
  });

  test.each([
    [{ network: 'net', ...PROFILE }, '--connection-profile cannot be used with --network'],
    [{ network: 'net', mspId: 'Org1MSP' }, '--msp-id cannot be used with --network'],
    [{ identity: 'msp' }, '--identity needs --connection-profile'],
    [{ sdk: 'fabric-network' }, '--sdk needs --network or --connection-profile'],
    [{ peer: '0' }, '--peer needs'],
    [{ channels: 'photos=pics' }, '--channels needs'],
    [{ ...PROFILE, identity: undefined }, 'needs --identity and --msp-id'],
    [{ ...PROFILE, mspId: 'Org 1' }, 'not an MSP id'],
    [PROFILE, '--connection-profile needs --store'],
    [{ network: ' ' }, '--network must not be empty'],
    [{ backupStore: '' }, '--backup-store must not be empty'],
  ])('%j is wrong usage', (flags, message) => {
    expect(() => serve(flags)).toThrow(usage(message));
  });
});

describe('network up', () => {
  const up = (flags: object) => upOptions({ dir: 'net', init: true, ...flags });

  test('leaves open what is not given, so that a network stays as it was', () => {
    expect(up({})).toEqual({ dir: 'net', init: true });
    expect(up({ peers: '2', orderers: '1', endorsements: '2', bulk: 'off', init: false })).toEqual({
      dir: 'net',
      peers: 2,
      orderers: 1,
      endorsements: 2,
      bulk: false,
      init: false,
    });
  });

  test.each([
    [{ peers: '0' }, '--peers'],
    [{ peers: '33' }, '--peers'],
    [{ orderers: 'three' }, '--orderers'],
    [{ peers: '1', endorsements: '2' }, 'at least as many --peers'],
  ])('%j is wrong usage', (flags, message) => {
    expect(() => up(flags)).toThrow(usage(message));
  });
});

describe('network init', () => {
  test("the token goes into the network's folder, or with a profile into this one", () => {
    expect(initOptions({})).toEqual({ network: './net', tokenFile: join('net', 'admin.token') });
    expect(initOptions({ ...PROFILE, submitters: 'A, B' })).toEqual({
      connection: CONNECTION,
      submitters: ['A', 'B'],
      tokenFile: 'admin.token',
    });
  });

  test.each([
    [{ dir: 'net', ...PROFILE }, 'cannot be used with --dir'],
    [{ identity: 'msp' }, 'need --connection-profile'],
    [{ submitters: 'A,,B' }, 'not an MSP id'],
  ])('%j is wrong usage', (flags, message) => {
    expect(() => initOptions(flags)).toThrow(usage(message));
  });
});

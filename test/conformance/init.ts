import { pipelineTables, STATE_FORMAT } from '../../chaincode/runtime/tables';
import { CHANNELS } from '../../protocol/channels';
import { generateKey } from '../../protocol/signing';
import { INITIAL_TOPICS } from '../../protocol/topic';
import { INITIAL_SETTINGS } from '../../protocol/trade';
import type { TestMarket } from './market';

export type TriedBeforeInit = Awaited<ReturnType<typeof tryBeforeInit>>;

const rejected = (text: string) => ({
  failure: 'rejected',
  message: expect.stringContaining(text),
});
const onEachChannel = <T>(expected: T) => CHANNELS.map(() => expected);

/** What can only be tried while the market is not yet open. The tests look at how it went. */
export async function tryBeforeInit({ fresh: { ledger, operator }, genesis }: TestMarket) {
  const tryAll = async (by: typeof ledger, name: string, argument: unknown) => {
    const endings: unknown[] = [];
    for (const channel of CHANNELS) {
      endings.push(
        await by.submit(channel, name, [JSON.stringify(argument)]).catch((error) => error),
      );
    }
    return endings;
  };
  const { clients, admin, photos, trades } = genesis.names;
  const swapped = { clients: admin, admin: clients, photos: trades, trades: photos };
  return {
    apply: await tryAll(ledger, 'Apply', []),
    asClient: await tryAll(ledger, 'Init', genesis),
    malformed: await tryAll(operator, 'Init', { ...genesis, adminKey: 'none' }),
    misplaced: await tryAll(operator, 'Init', { ...genesis, names: swapped }),
  };
}

export function initTests(getMarket: () => TestMarket, tried: () => TriedBeforeInit): void {
  test('must come before any request', () => {
    expect(tried().apply).toMatchObject(onEachChannel(rejected('Init has not been run')));
  });

  test("is refused to a gateway's identity", () => {
    expect(tried().asClient).toMatchObject(onEachChannel(rejected('Only an admin identity')));
  });

  test('refuses a genesis that is malformed or names the wrong channels', () => {
    expect(tried().malformed).toMatchObject(onEachChannel(rejected('adminKey')));
    expect(tried().misplaced).toMatchObject(onEachChannel(rejected('another channel')));
  });

  test.each(CHANNELS)('runs only once on %s', async (channel) => {
    const { fresh, genesis, reader } = getMarket();
    const takeOver = JSON.stringify({ ...genesis, adminKey: generateKey().publicKey });
    await expect(fresh.operator.submit(channel, 'Init', [takeOver])).rejects.toMatchObject(
      rejected('already been run'),
    );
    const { network, names, submitters } = genesis;
    expect(await reader.get(pipelineTables[channel].market.at())).toEqual({
      format: STATE_FORMAT,
      network,
      names,
      submitters,
    });
  });

  test('makes the first admin, the topics and the settings', async () => {
    const { reader, admin } = getMarket();
    expect(await reader.query('clients', 'Account', { name: admin.name })).toMatchObject({
      role: 'admin',
    });
    const { items } = await reader.query('clients', 'Keys', { account: admin.name });
    expect(items).toContainEqual(expect.objectContaining({ id: admin.key.id, scopes: ['all'] }));
    expect(await reader.query('admin', 'Topics', {})).toEqual(
      expect.arrayContaining([...INITIAL_TOPICS]),
    );
    expect(await reader.query('admin', 'Settings', {})).toEqual(INITIAL_SETTINGS);
  });
}

import { Identity } from '../../confidential/identity';
import { codeOf, type Signer, type TestMarket, valueOf } from './market';

export function sealingKeyTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const announce = (by: Signer, { keys }: Identity, old?: Identity) =>
    market.sign(by, 'sealing.announce', { keys, replaces: old?.fingerprint ?? null });
  const replacedOf = async (...accounts: Signer[]) =>
    (await market.reader.query('clients', 'ReplacedKeys', {})).items.filter(({ account }) =>
      accounts.some(({ name }) => name === account),
    );

  test('the first are announced once, and others do not displace them unawares', async () => {
    const [cal] = await market.register('customer');
    const [first, other] = [new Identity(), new Identity()];
    const [early, made, again, ...refused] = await market.settle('clients', [
      announce(cal, first, other),
      announce(cal, first),
      announce(cal, first),
      announce(cal, other),
      announce(cal, other, new Identity()),
    ]);
    const { keys, fingerprint } = first;
    const announced = { account: cal.name, keys, fingerprint, replaces: null };
    expect(valueOf(made)).toMatchObject({ created: true, announced });
    expect(valueOf(again)).toEqual({ ...valueOf<object>(made), created: false });
    expect([early, ...refused].map(codeOf)).toEqual(Array(3).fill('key_exists'));
    expect(await replacedOf(cal)).toEqual([]);
  });

  test('whoever has replaced his is listed once, with the latest', async () => {
    const [cal, eve] = await market.register('customer', 'customer');
    const [first, second, third] = [new Identity(), new Identity(), new Identity()];
    const outcomes = await market.settle('clients', [
      announce(eve, new Identity()),
      announce(cal, first),
      announce(cal, second, first),
      announce(cal, third, first),
      announce(cal, third, second),
    ]);
    expect(outcomes.map(codeOf)).toEqual(['ok', 'ok', 'ok', 'key_exists', 'ok']);
    expect(await replacedOf(cal, eve)).toMatchObject([
      { account: cal.name, keys: third.keys, replaces: second.fingerprint },
    ]);
  });
}

import { pipelineTables } from '../../chaincode/runtime/tables';
import { CHANNELS } from '../../protocol/channels';
import { signProof } from '../../protocol/credentials';
import { generateKey } from '../../protocol/signing';
import { codeOf, fromNow, orderFor, publication, type TestMarket } from './market';

/** What somebody who holds a gateway's identity, and even the operator's, cannot do. */
export function promiseTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  test("a gateway cannot spend an account's coins with anything that it has seen or can make", async () => {
    const { seller, customer, asset } = await market.shop(100);
    const [cheap] = await market.publish(seller, publication());
    const reader = await market.addKey(customer, ['read', 'download', 'subscribe']);
    const seen = market.sign(customer, 'order.place', orderFor(cheap, 'editorial'));
    await market.settle('trades', [seen]);

    const dear = orderFor(asset, 'exclusive');
    const [header, payload, signature] = seen.split('.') as [string, string, string];
    const altered = (changes: object) => {
      const body = { ...JSON.parse(Buffer.from(payload, 'base64url').toString()), ...changes };
      return `${header}.${Buffer.from(JSON.stringify(body)).toString('base64url')}.${signature}`;
    };
    const own = generateKey();
    const posing = { name: customer.name, key: { ...own, id: customer.key.id } };
    const order = orderFor(asset, 'commercial');

    const takeOver = { publicKey: own.publicKey, label: 'mine', expiresAt: null };
    const onClients = await market.apply('clients', [
      market.registration({ name: customer.name, key: own }, 'customer'),
      market.sign(posing, 'key.add', { ...takeOver, scopes: ['all'] }),
      market.sign(reader, 'key.add', { ...takeOver, scopes: ['buy'] }),
      market.sign(reader, 'session.open', takeOver),
      market.sign(seller, 'account.reset', { account: customer.name, publicKey: own.publicKey }),
    ]);
    expect(onClients.map(codeOf)).toEqual([
      'name_taken',
      'bad_signature',
      'scope_missing',
      'scope_missing',
      'role_forbidden',
    ]);

    const attempts: [unknown, string][] = [
      [seen, 'ok'],
      [altered({ id: 'again' }), 'bad_signature'],
      [altered({ id: 'dearer', input: dear }), 'bad_signature'],
      [`${header}.${payload}.`, 'invalid_input'],
      [market.sign(posing, 'order.place', order), 'bad_signature'],
      [market.sign({ name: customer.name, key: own }, 'order.place', order), 'behind'],
      [
        market.sign({ name: customer.name, key: seller.key }, 'payout.request', { amount: 5 }),
        'behind',
      ],
      [market.sign(reader, 'order.place', order), 'scope_missing'],
      [
        signProof(
          { account: customer.name, key: customer.key },
          market.genesis.network,
          fromNow(60_000),
        ),
        'invalid_input',
      ],
      [market.sign(customer, 'order.place', order, { network: 'z'.repeat(20) }), 'wrong_network'],
      [
        market.sign(customer, 'order.place', order, { expiresAt: fromNow(-60_000) }),
        'request_expired',
      ],
      [{ step: 'debts.repay', account: customer.name }, 'ok'],
      [
        {
          step: 'inbox.fold',
          account: customer.name,
          entries: (await market.wallet(seller)).inbox,
        },
        'ok',
      ],
      [{ step: 'wallet.set', account: customer.name, coins: 0 }, 'invalid_input'],
    ];
    const answers = await market.apply(
      'trades',
      attempts.map(([item]) => item),
    );
    expect(answers.map(codeOf)).toEqual(attempts.map(([, code]) => code));
    expect(await market.balances(customer, seller)).toEqual([90, 10]);
  });

  test('nobody can alter what was published, the operator included', async () => {
    const { seller, customer, asset } = await market.shop(0, { caption: 'As it was' });
    const { cursor: after } = await market.reader.query('photos', 'Feed', { after: 'latest' });
    const [thief] = await market.register('photographer');
    const changes = { caption: 'Rewritten' };
    const correction = { asset: asset.id, changes, file: null, reason: null };

    await market.act(seller, 'asset.publish', publication({ sha256: asset.sha256, ...changes }));
    for (const by of [thief, customer, market.admin]) {
      expect((await market.attempt(by, 'asset.correct', correction)).ok).toBe(false);
    }
    await market.act(seller, 'asset.correct', correction);
    await market.act(market.admin, 'asset.takedown', { asset: asset.id, reason: 'Stolen' });
    await market.act(market.admin, 'asset.release', { asset: asset.id, account: thief.name });
    await market.publish(thief, publication({ sha256: asset.sha256, ...changes }));

    const { operator } = market.fresh;
    const source = { network: market.genesis.network, format: 1, block: 1, hash: '0'.repeat(64) };
    const rows = [[`asset|${asset.id}|${'1'.padStart(16, '0')}`, { ...asset, ...changes }]];
    for (const channel of CHANNELS) {
      const importing = operator.submit(channel, 'Import', [
        JSON.stringify({ source, after: 0, rows }),
      ]);
      await expect(importing).rejects.toThrow('Import has ended');
      expect(await market.reader.get(pipelineTables[channel].origin.at())).toBeUndefined();
    }
    // Moving the head back would let later entries overwrite these.
    expect((await operator.submit('photos', 'Skip', ['{"to":1}'])).result).toBe(String(after + 3));

    const feed = await market.reader.query('photos', 'Feed', { after: after - 1 });
    expect(feed.items[0]).toEqual({ cursor: after, type: 'published', asset });
    expect(feed.items.map(({ type }) => type)).toEqual([
      'published',
      'corrected',
      'killed',
      'published',
    ]);
    expect(await market.reader.query('photos', 'Asset', { id: asset.id, version: 1 })).toEqual(
      asset,
    );
  });
}

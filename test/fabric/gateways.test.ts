import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectNetwork } from '../../network/fabric';
import { readToken } from '../../protocol/credentials';
import { intent, orderIntent, publishIntent } from '../../protocol/intents';
import { offerOf } from '../../protocol/trade';
import { unwrap } from '../../protocol/refusals';
import { generateKey } from '../../protocol/signing';
import { deskSuite } from '../support/desk-suite';
import { describeFabric, NETWORK_TIMEOUT_MS, PATIENT, startNetwork } from '../support/fabric';
import type { TestNetwork } from '../support/fabric';
import { formOf, type Market, marketAt, success } from '../support/http';
import type { Asset } from '../../protocol/asset';
import { describeMinio, startMinio } from '../support/minio';
import { drawPhoto } from '../support/photos';
import { runCli, type Serve, startServe } from '../support/serve';

// Six peers validate every block, so on two busy cores a test takes minutes.
jest.setTimeout(3 * NETWORK_TIMEOUT_MS);

const SDKS = ['fabric-gateway', 'fabric-network', 'fabric-gateway', 'fabric-network'];

const times = <T>(count: number, make: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));

const tally = (answers: { status: number; body: { code?: string } }[]) => {
  const counts: Record<string, number> = {};
  for (const { status, body } of answers) {
    const name = body.code ?? String(status);
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
};

function wholeNetwork() {
  let network: TestNetwork;
  let desk: string;
  const stores: Awaited<ReturnType<typeof startMinio>>[] = [];
  const serves: Serve[] = [];
  const markets: Market[] = [];
  const at = (index: number) => markets[index % markets.length]!;

  beforeAll(async () => {
    desk = mkdtempSync(join(tmpdir(), 'hps-desk-'));
    network = await startNetwork({ orderers: 3, peers: 6 });
    stores.push(await startMinio());
    stores.push(await startMinio());
    const adminToken = network.adminToken();
    for (const [peer, sdk] of SDKS.entries()) {
      const args = [
        ...['--network', network.dir, '--sdk', sdk, '--peer', String(peer), '--rate-limit', 'off'],
        ...['--store', stores[0]!.storeUrl('main'), '--backup-store', stores[1]!.storeUrl('copy')],
      ];
      serves.push(await startServe({ args }));
      markets.push(await marketAt(serves[peer]!.url, adminToken));
    }
  });

  afterAll(async () => {
    await Promise.all(serves.map((serve) => serve.stop()));
    await Promise.all(stores.map((store) => store.remove()));
    await network?.remove();
    rmSync(desk, { recursive: true, force: true });
  });

  test('each step of the story can be taken on another gateway', async () => {
    const login = { name: 'pia', password: 'a long secret' };
    const json = { ...login, role: 'photographer' };
    await success(at(0).call('POST', '/v1/accounts', { json }));
    const pia = await success(at(1).call('POST', '/v1/sessions', { json: login }));
    const file = await drawPhoto('on fabric');
    const asset = await at(2).publish(pia, { file, name: '東京.jpg', topics: 'weather' });

    const cal = await at(3).register('customer');
    expect((await at(0).read(cal, '/v1/feed?topic=weather')).items).toMatchObject([{ asset }]);
    expect((await at(1).read(cal, '/v1/assets?topic=weather')).items).toEqual([asset]);
    await at(2).mint(cal, 70);
    expect((await at(3).order(cal, asset)).status).toBe(201);
    expect((await at(0).get(cal, `/v1/assets/${asset.id}/original`)).bytes).toEqual(file);
    expect((await at(1).get(cal, `/v1/assets/${asset.id}/preview`)).status).toBe(200);
    expect([await at(2).balance(cal), await at(1).balance(pia)]).toEqual([20, 50]);
  });

  test('a photo published on one can be bought on another at once', async () => {
    const pia = await at(0).register('photographer');
    const cal = await at(1).customerWith(16 * 50);
    for (let round = 0; round < 16; round++) {
      const asset = await at(round).publish(pia);
      expect(await at(round + 1).order(cal, asset)).toMatchObject({ status: 201 });
    }
  });

  test('a race for an exclusive has one winner', async () => {
    const pia = await at(0).register('photographer');
    const asset = await at(0).publish(pia, { exclusive: 900 });
    const rivals = await times(12, (index) => at(index).customerWith(900));
    const answers = await times(12, (index) =>
      at(index).order(rivals[index]!, asset, { licence: 'exclusive' }),
    );
    expect(tally(answers)).toEqual({ 201: 1, asset_sold: 11 });
    const balances = await times(12, (index) => at(index + 1).balance(rivals[index]!));
    expect(balances).toEqual(answers.map(({ status }) => (status === 201 ? 0 : 900)));
    expect(await at(3).balance(pia)).toBe(900);
  });

  test('one wallet spent through all of them is never overdrawn', async () => {
    const pia = await at(0).register('photographer');
    const assets: Asset[] = [];
    // In rounds, since a gateway hangs up on an upload that has waited for two minutes.
    while (assets.length < 120) assets.push(...(await times(20, () => at(0).publish(pia))));
    const cal = await at(1).customerWith(10 * 50);
    const answers = await times(120, async (index) => {
      // Four gateways take turns at one wallet, which on a busy machine can outlast their deadline.
      for (;;) {
        const answer = await at(index).order(cal, assets[index], {}, `order-${index}`);
        if (answer.body.code !== 'outcome_unknown') return answer;
      }
    });
    expect(tally(answers)).toEqual({ 201: 10, insufficient_coins: 110 });
    expect([await at(2).balance(cal), await at(3).balance(pia)]).toEqual([0, 500]);
  });

  test('a request sent to all of them at once takes effect once, with one answer', async () => {
    const asset = await at(0).publish(await at(0).register('photographer'));
    const cal = await at(1).customerWith(500);
    const answers = await times(8, (index) => at(index).order(cal, asset, {}, 'order-1'));
    expect(tally(answers)).toEqual({ 201: 8 });
    for (const { body } of answers) expect(body).toEqual(answers[0]!.body);

    const mint = { account: cal.account, amount: 7, reference: randomUUID() };
    const mints = await times(4, (index) => at(index).post(at(0).admin, '/v1/mints', mint));
    expect(tally(mints)).toEqual({ 201: 1, 200: 3 });
    expect(await at(2).balance(cal)).toBe(457);
  });

  test('a file uploaded to one is published through another', async () => {
    const pia = await at(0).register('photographer');
    const body = formOf({ file: await drawPhoto('handed over'), name: 'a.jpg' });
    const upload = await success(at(1).call('POST', '/v1/uploads', { ...at(1).proof(pia), body }));
    const prices = { editorial: 5, commercial: null, exclusive: null };
    const asked = { fileName: 'a.jpg', topics: ['nature'], prices, embargo: null };
    const asset = await success(at(2).submit(at(2).sign(pia, publishIntent(asked, upload))));
    expect(asset.sha256).toBe(upload.file.sha256);
  });

  test('publishing together, none starves and all serve the same feed', async () => {
    const pia = await at(0).register('photographer');
    const { cursor: start } = await at(0).read(pia, '/v1/feed?after=latest');
    const published: string[][] = markets.map(() => []);
    // Nobody stops until all have had their share, so a starved gateway's requests would time out.
    await times(16, async (worker) => {
      while (published.some((ids) => ids.length < 40)) {
        published[worker % 4]!.push((await at(worker).publish(pia)).id);
      }
    });

    async function readOn(gatewayFor: (page: number) => Market) {
      const entries: { cursor: number; asset: { id: string } }[] = [];
      for (let page = 0, after = start, more = true; more; page++) {
        const next = await gatewayFor(page).read(pia, `/v1/feed?after=${after}&limit=37`);
        entries.push(...next.items);
        ({ cursor: after, more } = next);
      }
      return entries;
    }
    const hopping = await readOn(at);
    expect(hopping.map(({ asset }) => asset.id).sort()).toEqual(published.flat().sort());
    expect(hopping.map(({ cursor }) => cursor)).toEqual(hopping.map((_, n) => start + 1 + n));
    for (const market of markets) expect(await readOn(() => market)).toEqual(hopping);
  });

  test("a gateway's own Fabric identity can neither mint nor spend", async () => {
    const cal = await at(0).customerWith(50);
    const asset = await at(0).publish(await at(0).register('photographer'));
    const admin = unwrap(readToken(at(0).admin.token));
    const minting = intent('coins.mint', { account: cal.account, amount: 5, reference: 'forged' });
    const asked = { asset: asset.id, licence: 'editorial', price: 50 } as const;
    const ordering = orderIntent(asked, offerOf(asset), await at(0).read(cal, '/v1/settings'));
    const posingAs = ({ account, key }: typeof admin) => ({
      account,
      key: { ...generateKey(), id: key.id },
    });

    const ledger = await connectNetwork(network.dir, { deadlines: PATIENT });
    const apply = async (channel: 'admin' | 'trades', ...items: unknown[]) => {
      const { result } = await ledger.submit(channel, 'Apply', [JSON.stringify(items)]);
      return JSON.parse(result).map((answer) => answer.refusal?.code ?? answer.value ?? answer);
    };
    try {
      const mints = [
        at(0).sign(posingAs(admin), minting),
        at(0).sign({ account: 'admin', key: generateKey() }, minting),
        minting,
      ];
      expect(await apply('admin', ...mints)).toEqual(['bad_signature', 'behind', 'invalid_input']);
      const { cursor: lastMint } = await at(0).read(at(0).admin, '/v1/mints?limit=500');
      const spends = [
        at(0).sign(posingAs(cal), ordering),
        { step: 'mints.credit', through: lastMint + 1 },
        { step: 'inbox.fold', account: cal.account, entries: ['invented'] },
      ];
      expect(await apply('trades', ...spends)).toEqual(['bad_signature', 'behind', { folded: 0 }]);
      await expect(ledger.submit('trades', 'Init', ['{}'])).rejects.toThrow('Only an admin');
    } finally {
      await ledger.close();
    }
    expect(await at(1).balance(cal)).toBe(50);
  });

  deskSuite(at);

  test('the CLI carries on when a gateway, a peer, an orderer and a store are lost', async () => {
    const env = { HYPERPUBSUB_GATEWAY: serves.map(({ url }) => url).join(',') };
    const cli = async (who: string, ...args: string[]) => {
      const home = join(desk, who);
      const { status, stdout, stderr } = await runCli([...args, '--json'], {
        home,
        env,
        cwd: desk,
      });
      if (status !== 0) throw new Error(`${args.join(' ')} ended with ${status}: ${stderr}`);
      return JSON.parse(stdout.split('\n')[0]!);
    };
    writeFileSync(join(desk, 'goal.jpg'), await drawPhoto('goal'));
    await cli('paula', 'register', 'paula', '--role', 'photographer');
    await cli('cleo', 'register', 'cleo', '--role', 'customer');
    const prices = ['--topic', 'sport', '--editorial', '30'];
    const { id } = await cli('paula', 'publish', 'goal.jpg', ...prices);

    const [, secondPeer] = network.status().processes.filter(({ kind }) => kind === 'peer');
    const orderer = network.status().processes.find(({ kind }) => kind === 'orderer');
    await serves[0]!.kill();
    await network.kill(secondPeer!.name);
    await network.kill(orderer!.name);
    await stores[0]!.stop();

    const asAdmin = ['--token-file', network.status().tokenFile!];
    await cli('admin', 'admin', 'mint', 'cleo', '100', '--reference', 'after the loss', ...asAdmin);
    await cli('cleo', 'buy', id, '--licence', 'editorial', '--yes', '--output', 'bought.jpg');
    expect(readFileSync(join(desk, 'bought.jpg'))).toEqual(readFileSync(join(desk, 'goal.jpg')));
    expect(await cli('cleo', 'wallet')).toMatchObject({ balance: 70 });
  });
}

describeFabric('four gateways on three orderers and six peers', () => {
  describeMinio('with a primary and a backup store', wholeNetwork);
});

import { Client, createToken, type FeedEntry } from '../../client';
import { cuttingProxy } from './cutting-proxy';
import { marketAt } from './http';
import { spawnCli } from './serve';
import { until } from './wait';

const ROUNDS_PER_PHASE = 6;

interface Scene {
  /** In the order in which the reader tries them. The last must serve after the kill. */
  gateways: string[];
  adminToken: string;
  /** Kills the first gateway, and resolves when the last one serves. */
  killGateway(): Promise<void>;
}

/**
 * `feed NAME --follow` is cut off again and again while publishing goes on, and loses its gateway.
 * It must print exactly what a plain scan gives, and leave all of it acknowledged.
 */
export async function expectEveryEntryOnce({ gateways, adminToken, killGateway }: Scene) {
  const lastUrl = gateways.at(-1)!;
  const market = await marketAt(lastUrl, adminToken);
  const pia = await market.register('photographer');
  const token = createToken('reader');
  const direct = new Client({ gateways: [lastUrl], token });
  await direct.register({ role: 'customer' });
  await direct.subscriptions.create('desk', { filter: 'topic = sport' });

  async function publishRound() {
    const topics = ['sport', 'nature', 'sport', 'sport'];
    const [first] = await Promise.all(topics.map((one) => market.publish(pia, { topics: one })));
    await market.post(pia, `/v1/assets/${first!.id}/kill`, { reason: 'Staged' });
  }
  async function publishPhase() {
    for (let round = 0; round < ROUNDS_PER_PHASE; round++) await publishRound();
  }

  const proxies = await Promise.all(
    gateways.map((url, index) => cuttingProxy(url, `seed ${index}`)),
  );
  const env = {
    HYPERPUBSUB_TOKEN: token,
    HYPERPUBSUB_GATEWAY: proxies.map(({ url }) => url).join(),
  };
  const reader = spawnCli(['feed', 'desk', '--follow', '--json'], { env });
  const printed = (): FeedEntry[] =>
    reader.output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  try {
    await publishPhase();
    await until(() => printed().length >= ROUNDS_PER_PHASE);
    await publishRound();
    await killGateway();
    await publishPhase();

    const scan: FeedEntry[] = [];
    for await (const entry of direct.feed())
      if (entry.asset.topics.includes('sport')) scan.push(entry);
    expect(scan).toHaveLength((2 * ROUNDS_PER_PHASE + 1) * 4);
    await until(() => printed().at(-1)?.cursor === scan.at(-1)!.cursor);
    await until(async () => (await direct.subscriptions.get('desk')).unread === 0);
    reader.child.kill('SIGTERM');
    await reader.ended;

    expect(printed()).toEqual(scan);
    const cutsInEvents = proxies.reduce((sum, { counts }) => sum + counts.cutsInEvents, 0);
    expect(cutsInEvents).toBeGreaterThanOrEqual(5);
    const notes = reader.output.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const streams = notes
      .filter(({ event }) => event === 'following')
      .map(({ gateway }) => gateway);
    expect(streams).toContain(proxies[0]!.url);
    expect(streams.at(-1)).toBe(proxies.at(-1)!.url);
  } finally {
    reader.child.kill('SIGKILL');
    await reader.ended;
    await Promise.all(proxies.map((proxy) => proxy.close()));
  }
}

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { STATE_FORMAT } from '../../chaincode/runtime/tables';
import { isAccepted, withoutWording } from '../../operator/audit/wording';
import { upgradeMarket } from '../../network/market';
import { ACTIONS } from '../../protocol/actions';
import { type BatchItem, requestIn, STEP_CHANNEL } from '../../protocol/batch';
import { CHANNELS } from '../../protocol/channels';
import { canonicalJson } from '../../protocol/hashing';
import { payloadOf } from '../../protocol/jws';
import { releasedRows } from '../upgrade/released-state';
import { type Effect, MemoryPeer, type PeerHabits } from './memory-peer';
import { type Recorded, Recorder } from './recorder';
import { playScript } from './script';

// An audit replays every block of the present format, so once that is released no rule may decide
// anything differently. If this fails after a release, raise STATE_FORMAT. Then, or while the format
// is unreleased, record it anew:
//
//   RECORD_HISTORY=1 npx jest test/history

function releasedPeer(habits?: PeerHabits): MemoryPeer {
  const peer = new MemoryPeer(habits);
  const rows = releasedRows();
  for (const channel of CHANNELS) peer.state[channel] = new Map(rows[channel]);
  return peer;
}

const HISTORIES = [
  { name: 'format', start: (habits?: PeerHabits) => new MemoryPeer(habits), play: playScript },
  { name: 'upgrade-to', start: releasedPeer, play: (by: Recorder) => upgradeMarket(by.operator) },
].map((each) => ({ ...each, file: `${each.name}-${STATE_FORMAT}.jsonl` }));

function read(file: string): Recorded[] {
  const path = join(__dirname, file);
  if (!existsSync(path)) throw new Error(`Record ${file}: RECORD_HISTORY=1 npx jest test/history`);
  return readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

async function replay(peer: MemoryPeer, file: string): Promise<Effect[]> {
  const effects = [];
  for (const call of read(file)) effects.push(await peer.commit(call));
  return effects;
}

const nameOf = (item: BatchItem): string =>
  requestIn(item) ? payloadOf(requestIn(item).request).action : item.step;

/** As an audit compares them: a refusal's words may change. */
function meaningOf({ result, writes, event }: Effect) {
  const written = Object.entries(writes).map(([key, json]) => [
    key,
    withoutWording(JSON.parse(json || 'null')),
  ]);
  return {
    result: [JSON.parse(result)].flat().map(withoutWording),
    writes: Object.fromEntries(written),
    event: JSON.parse(event ?? 'null'),
  };
}

const reversed = (_name: string, value: unknown) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).reverse())
    : value;

beforeAll(async () => {
  if (!process.env.RECORD_HISTORY) return;
  for (const { file, start, play } of HISTORIES) {
    const recorder = new Recorder(start());
    await play(recorder);
    const lines = recorder.transactions.map((each) => `${JSON.stringify(each)}\n`);
    writeFileSync(join(__dirname, file), lines.join(''));
  }
});

describe.each(HISTORIES)('$file', ({ file, start }) => {
  test('the rules still decide it alike; if they may not, raise STATE_FORMAT', async () => {
    const peer = start();
    for (const [index, recorded] of read(file).entries()) {
      const { channel, name, argument } = recorded;
      const items = name === 'Apply' ? JSON.parse(argument).map(nameOf) : name;
      const where = `line ${index + 1}, ${items} on ${channel}`;
      expect({ [where]: meaningOf(await peer.commit(recorded)) }).toEqual({
        [where]: meaningOf(recorded),
      });
    }
  });

  test('its values and events are canonical JSON', async () => {
    const effects = await replay(start(), file);
    const texts = effects.flatMap(({ writes, event }) => [...Object.values(writes), event ?? '']);
    for (const json of texts.filter(Boolean)) expect(json).toBe(canonicalJson(JSON.parse(json)));
  });

  test.each<[string, PeerHabits]>([
    ['sorts keys, as CouchDB does', { handBack: (json) => canonicalJson(JSON.parse(json)) }],
    ['reverses keys', { handBack: (json) => JSON.stringify(JSON.parse(json), reversed) }],
    ['cuts every range after one row', { totalQueryLimit: 1 }],
  ])('a peer that %s endorses the same bytes', async (_, habits) => {
    expect(await replay(start(habits), file)).toEqual(await replay(start(), file));
  });
});

test('the history has every action and every step, accepted; add a new one to script.ts', () => {
  const accepted = read(HISTORIES[0].file)
    .filter(({ name }) => name === 'Apply')
    .flatMap(({ argument, result }) => {
      const answers = JSON.parse(result);
      const items: BatchItem[] = JSON.parse(argument);
      return items.filter((_, index) => isAccepted(answers[index])).map(nameOf);
    });
  const all = [...Object.keys(ACTIONS), ...Object.keys(STEP_CHANNEL)];
  expect(all.filter((name) => !accepted.includes(name))).toEqual([]);
});

test('a peer that answers no range at all neither endorses nor says that a list is empty', async () => {
  const peer = new MemoryPeer({ totalQueryLimit: 0 });
  const market = new Recorder(peer);
  await market.init();
  await expect(market.apply('trades')).rejects.toThrow('totalQueryLimit');
  await expect(market.reader.query('clients', 'Accounts', {})).rejects.toThrow('totalQueryLimit');
});

import { LIMITS } from '../../protocol/limits';
import { useStreams } from '../support/event-source';
import { subscriptionSuite } from '../support/subscription-suite';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();
const listen = useStreams();

describe('a saved subscription', () => subscriptionSuite(() => market));

test.each([
  ['filter=(goal', 'invalid_filter', /position 1: this bracket/],
  [`filter=${'a'.repeat(LIMITS.filterLength + 1)}`, 'invalid_filter', /at most 1000/],
  ['filter=NOT+topic=spotr', 'unknown_topic', /spotr/],
  ['filter=photographer=pai', 'unknown_account', /pai/],
  ['after=999999', 'cursor_ahead', /only reached/],
  ['wait=61', 'invalid_input', /wait must be.* to 60/],
  ['format=xml', 'invalid_input', /json, ninjs/],
] as const)('a bad query is refused before any stream begins (%#)', async (query, code, detail) => {
  const headers = { Accept: 'text/event-stream' };
  const answer = await market.call('GET', `/v1/feed?${query}`, { ...market.admin, headers });
  expectRefusal(answer, code, detail);
  expectRefusal(await market.get(market.admin, `/v1/feed?${query}`), code, detail);
});

test('a Last-Event-ID that is no cursor is refused', async () => {
  const headers = { Accept: 'text/event-stream', 'Last-Event-ID': 'abc' };
  const answer = await market.call('GET', '/v1/feed', { ...market.admin, headers });
  expectRefusal(answer, 'invalid_input', /Last-Event-ID/);
});

test('a gateway that closes ends its streams whole', async () => {
  const stream = await listen(market, market.admin, '/v1/feed?after=latest');
  await market.restart();
  await stream.ended();
  expect([stream.reply.complete, stream.problem]).toEqual([true, undefined]);
});

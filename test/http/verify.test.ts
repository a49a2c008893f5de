import { Client, type Receipt } from '../../client';
import { verifyReceipt } from '../../client/verify-receipt';
import { sha256Hex } from '../../protocol/hashing';
import { intent } from '../../protocol/intents';
import { hashTerms, Receipt as ReceiptSchema, Terms } from '../../protocol/trade';
import { withForgedSignature } from '../audit/history';
import { formOf, success } from '../support/http';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();
const OTHER_ID = 'a'.repeat(20);
const OTHER_HASH = 'b'.repeat(64);
const OTHER_TIME = '2099-01-01T00:00:00.000Z';

async function sale() {
  const [pia, cal] = [await market.register('photographer'), await market.customerWith(500)];
  const asset = await market.publish(pia);
  const receipt: Receipt = await success(market.order(cal, asset, { reference: 'PO 1' }));
  return { pia, cal, asset, receipt };
}

let printer: Client;
let printerToken: { token: string };
let sold: Awaited<ReturnType<typeof sale>>;
beforeAll(async () => {
  printerToken = await market.register('customer');
  printer = new Client({ gateways: [market.url], token: printerToken.token });
  sold = await sale();
});
afterEach(() => jest.useRealTimers());

describe('a receipt', () => {
  const ALTERED: Record<
    Exclude<keyof Receipt, 'terms' | 'request' | 'refund'>,
    [unknown, blamed?: string]
  > = {
    id: [OTHER_ID],
    asset: [OTHER_ID],
    version: [2],
    sha256: [OTHER_HASH],
    licence: ['exclusive'],
    termsHash: [OTHER_HASH],
    customer: ['mallory'],
    key: [OTHER_ID],
    photographer: ['mallory'],
    price: [5],
    fee: [1],
    reference: ['PO 2'],
    earlierLicences: [0],
    issuedAt: [OTHER_TIME],
    expiresAt: [OTHER_TIME],
    status: ['refunded'],
    transaction: [OTHER_HASH, 'id'],
  };
  const ALTERED_TERMS: Terms = {
    version: 9,
    use: 'Any',
    territory: 'Mars',
    durationDays: 9,
    creditLine: 'Nobody',
    instructions: 'None',
    usageTerms: 'Free',
    embargo: OTHER_TIME,
  };
  const refuted = (field: string) => ({ genuine: false, stands: false, field });

  test('is verified by a third party who was handed it', async () => {
    const { receipt } = sold;
    expect(await printer.verifyReceipt(receipt)).toMatchObject({ stands: true, receipt });
  });

  test('has a row here for each of its fields', () => {
    const covered = [...Object.keys(ALTERED), 'terms', 'request', 'refund'];
    expect(covered.sort()).toEqual(Object.keys(ReceiptSchema.shape).sort());
    expect(Object.keys(ALTERED_TERMS)).toEqual(Object.keys(Terms.shape));
  });

  test.each(Object.entries(ALTERED))('with another %s is not genuine', async (field, row) => {
    const [value, blamed = field] = row;
    const { [field as keyof Receipt]: removed, ...rest } = sold.receipt;
    expect(removed).not.toEqual(value);
    expect(await printer.verifyReceipt({ ...rest, [field]: value })).toMatchObject(refuted(blamed));
    expect(await printer.verifyReceipt(rest)).toMatchObject(refuted(field));
  });

  test.each([...Object.entries(ALTERED_TERMS), ['sublicensing', 'Allowed']])(
    'with another %s in its terms is not genuine, rehashed or not',
    async (field, value) => {
      const altered = { ...sold.receipt, terms: { ...sold.receipt.terms, [field]: value } };
      expect(await printer.verifyReceipt(altered)).toMatchObject(refuted('terms'));
      const rehashed = { ...altered, termsHash: hashTerms(altered.terms) };
      expect(await printer.verifyReceipt(rehashed)).toMatchObject(refuted('termsHash'));
    },
  );

  test('with an added field, or another request, is not genuine', async () => {
    const { receipt, cal } = sold;
    const { input, id } = JSON.parse(
      Buffer.from(receipt.request.split('.')[1], 'base64url').toString(),
    );
    const unsent = market.sign(cal, intent('order.place', { ...input, licence: 'exclusive' }), {
      id,
    });
    const elsewhere = market.sign(cal, intent('order.place', input), { id, network: OTHER_ID });
    for (const changes of [
      { request: withForgedSignature(receipt.request) },
      { request: unsent, licence: 'exclusive' },
      { request: elsewhere },
      { request: 'x'.repeat(5000) },
      { request: '' },
    ]) {
      expect(await printer.verifyReceipt({ ...receipt, ...changes })).toMatchObject(
        refuted('request'),
      );
    }
    expect(await printer.verifyReceipt({ ...receipt, note: 'Any use' })).toMatchObject(
      refuted('note'),
    );
  });

  test('with a forged signature is not genuine, even if the gateway vouches for it', async () => {
    const { id, request } = sold.receipt;
    const evidence = await success(
      market.post(printerToken, '/v1/licences/check', { id, request }),
    );
    const receipt = { ...sold.receipt, request: withForgedSignature(request) };
    const connection = {
      withProof: async (call: { request(market: object): unknown }) => {
        call.request({ network: market.network });
        return { ...evidence, receipt };
      },
    };
    expect(await verifyReceipt(connection as never, receipt)).toMatchObject({
      genuine: false,
      problem: expect.stringContaining('signature does not hold'),
    });
  });

  test('that she was not handed stays closed to her, and so does whether it exists', async () => {
    const { receipt: other } = await sale();
    const { request } = sold.receipt;
    const ask = (id: string) => market.post(printerToken, '/v1/licences/check', { id, request });
    expectRefusal(await ask(other.id), 'not_found', /no such receipt/);
    expect((await ask(other.id)).body.detail).toEqual((await ask(OTHER_ID)).body.detail);
    await expect(printer.verifyReceipt(sold.receipt.id)).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  test('outlasts its key and a withdrawal, but not a kill', async () => {
    const { pia, cal, asset, receipt } = await sale();
    await success(market.post(market.admin, `/v1/accounts/${cal.account}/reset`, {}));
    await success(market.post(pia, `/v1/assets/${asset.id}/withdraw`, {}));
    expect(await printer.verifyReceipt(receipt)).toMatchObject({
      stands: true,
      keyRevokedAt: expect.any(String),
    });
    await success(market.post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
    const ended = { genuine: true, stands: false, standing: 'refunded' };
    expect(await printer.verifyReceipt(receipt)).toMatchObject(ended);
  });

  test('stops standing when it expires, and says so if the asset is killed later', async () => {
    const json = { terms: { editorial: { durationDays: 1 } } };
    await success(market.call('PATCH', '/v1/settings', { ...market.admin, json }));
    const { pia, asset, receipt } = await sale();
    expect(await printer.verifyReceipt(receipt)).toMatchObject({ stands: true });

    jest.useFakeTimers({
      now: Date.parse(receipt.expiresAt!),
      advanceTimers: true,
      doNotFake: [
        'setTimeout',
        'clearTimeout',
        'setInterval',
        'clearInterval',
        'setImmediate',
        'clearImmediate',
        'nextTick',
        'queueMicrotask',
        'performance',
        'hrtime',
      ],
    });
    const later = new Client({ gateways: [market.url], token: printerToken.token });
    expect(await later.verifyReceipt(receipt)).toMatchObject({
      stands: false,
      standing: 'expired',
    });
    await success(market.post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
    expect(await later.verifyReceipt(receipt)).toMatchObject({ stands: false, standing: 'killed' });
  });
});

describe('a file', () => {
  test('that nobody published is said to be so', async () => {
    expect(await printer.verifyFile(__filename)).toMatchObject({ published: false });
  });

  test('is traced through repricing, correction, replacement, withdrawal and takedown', async () => {
    const pia = await market.register('photographer');
    const { id, sha256, publishedAt } = await market.publish(pia);
    const patch = (call: object) =>
      success(market.call('PATCH', `/v1/assets/${id}`, { token: pia.token, ...call }));
    const verdict = () => printer.verifyFile({ sha256 });

    await patch({ json: { prices: { editorial: 60 } } });
    const origin = { published: true, photographer: pia.account, version: 1, publishedAt };
    expect(await verdict()).toMatchObject({ ...origin, replaced: false, corrections: [] });

    await patch({ json: { caption: 'In Milan', reason: 'Wrong city' } });
    const file = Buffer.from('The second cut');
    const { updatedAt } = await patch({ body: formOf({ file }) });
    await success(market.post(pia, `/v1/assets/${id}/withdraw`, {}));
    expect(await verdict()).toMatchObject({
      replaced: true,
      corrections: [{ version: 3, fields: ['caption'], reason: 'Wrong city' }, { version: 4 }],
      asset: { status: 'withdrawn' },
    });
    expect(await printer.verifyFile({ sha256: sha256Hex(file) })).toMatchObject({
      version: 4,
      publishedAt: updatedAt,
      replaced: false,
      corrections: [],
    });

    await success(market.post(market.admin, `/v1/assets/${id}/kill`, { reason: 'Stolen' }));
    expect(await verdict()).toMatchObject({ ...origin, asset: { status: 'killed' } });
  });
});

test('a receipt that was saved at any point of its refund still verifies', async () => {
  const { pia, cal, asset, receipt } = await sale();
  const payout = await success(market.post(pia, '/v1/payouts', { amount: 50 }, 'all'));
  await success(market.post(market.admin, `/v1/payouts/${payout.id}/settle`, { status: 'paid' }));
  await success(market.post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
  const owing = await market.read(cal, `/v1/licences/${receipt.id}`);
  // The last is what version 0.1.0 gave out while a refund was owed.
  const copies = [receipt, owing, { ...receipt, status: 'refunded' }];
  const verdicts = () => Promise.all(copies.map((copy) => printer.verifyReceipt(copy)));
  expect(await verdicts()).toMatchObject(Array(3).fill({ genuine: true, standing: 'killed' }));
  const early = { ...sold.receipt, refund: owing.refund };
  expect(await printer.verifyReceipt(early)).toMatchObject({ genuine: false, field: 'refund' });
  const overstated = { ...owing, refund: { paid: 50, owed: 0 } };
  expect(await printer.verifyReceipt(overstated)).toMatchObject({
    genuine: false,
    field: 'refund',
  });

  await market.mint(pia, 50);
  await market.post(pia, '/v1/payouts', { amount: 1 }, 'debts-first');
  expect(await verdicts()).toMatchObject(Array(3).fill({ genuine: true, standing: 'refunded' }));
});

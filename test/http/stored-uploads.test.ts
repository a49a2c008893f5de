import type { Upload } from '../../protocol/http/replies';
import { formOf, success, type User } from '../support/http';
import { IIM, iimSegment, withSegments } from '../support/photo-files';
import { drawPhoto } from '../support/photos';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();
let pia: User;
beforeAll(async () => {
  pia = await market.register('photographer');
});

async function store(seed: string): Promise<Upload> {
  const text = iimSegment([IIM.caption, 'From the file'], [IIM.byline, 'Pia']);
  const body = formOf({ file: withSegments(await drawPhoto(seed), text), name: 'a.jpg' });
  return success(market.call('POST', '/v1/uploads', { token: pia.token, body }));
}

const naming = ({ file, fileName }: Upload, changes: object = {}) => ({
  file,
  fileName,
  topics: ['Sport'],
  prices: { editorial: 5 },
  ...changes,
});

test('a stored upload is published with the text that the body gives', async () => {
  const upload = await store('text');
  const embargo = '2099-01-01T12:00:00+01:00';
  const body = naming(upload, { ...upload.text, caption: null, title: 'Typed', embargo });
  const answer = await market.post(pia, '/v1/assets', body);
  expect(answer.status).toBe(201);
  expect(answer.body).toMatchObject({
    ...upload.file,
    title: 'Typed',
    caption: null,
    creator: 'Pia',
    topics: ['sport'],
    prices: { editorial: 5, commercial: null, exclusive: null },
    embargo: '2099-01-01T11:00:00.000Z',
  });
  expect((await market.get(pia, `/v1/assets/${answer.body.id}/preview`)).status).toBe(200);
});

test('a repeat makes no second asset', async () => {
  const body = naming(await store('repeat'));
  const first = await market.post(pia, '/v1/assets', body, 'once');
  expect(await market.post(pia, '/v1/assets', body, 'once')).toMatchObject({
    status: 201,
    body: first.body,
  });
  const other = { ...body, caption: 'Other' };
  expectRefusal(await market.post(pia, '/v1/assets', other, 'once'), 'idempotency_conflict', /./);
  expect(await market.post(pia, '/v1/assets', other)).toMatchObject({
    status: 200,
    body: first.body,
  });
});

test('only the account that sent the bytes can publish them, and only as they are', async () => {
  const upload = await store('refused');
  const publish = (user: User, changes?: object) =>
    market.post(user, '/v1/assets', naming(upload, changes));
  expectRefusal(await publish(await market.register('photographer')), 'upload_required', /upload/);
  expectRefusal(await publish(await market.register('customer')), 'role_forbidden', /photographer/);
  const wider = { file: { ...upload.file, width: 9000 } };
  expectRefusal(await publish(pia, wider), 'invalid_input', /width must be 640/);
  expectRefusal(await publish(pia, { prices: {} }), 'invalid_input', /prices needs at least one/);
  expectRefusal(await publish(pia, { topics: ['nothing'] }), 'unknown_topic', /nothing/);
  expectRefusal(await publish(pia, { file: 'a.jpg' }), 'invalid_input', /multipart/);
});

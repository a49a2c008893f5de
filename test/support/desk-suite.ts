import { randomUUID } from 'node:crypto';
import { type Json, type Market, formOf, success, type User } from './http';
import { drawPhoto } from './photos';

/** A desk's work over HTTP, on any ledger. `at` gives a gateway, and another for another number. */
export function deskSuite(at: (gateway: number) => Market): void {
  const patch = ({ token }: { token: string }, path: string, json: unknown) =>
    at(1).call('PATCH', path, { token, json });
  const kill = (by: { token: string }, asset: Json) =>
    at(2).post(by, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' });
  const payOut = (by: User, amount: number) =>
    at(1).post(by, '/v1/payouts', { amount }, randomUUID());

  async function sale(form = {}) {
    const [pia, cal] = await Promise.all([at(0).register('photographer'), at(1).customerWith(50)]);
    const asset = await at(0).publish(pia, form);
    const receipt = await success(at(1).order(cal, asset, { reference: '=HYPERLINK("x")' }));
    return { pia, cal, asset, receipt };
  }

  /** The balance, once the statement has been seen to add up to it. */
  async function reconciled(user: User): Promise<number> {
    const { items } = await at(3).read(user, '/v1/statement?limit=500');
    const balance = await at(0).balance(user);
    expect(items.reduce((sum: number, row: Json) => sum + row.net, 0)).toBe(balance);
    return balance;
  }

  test('a holder hears of a correction and a kill, but not of a new price, and is refunded', async () => {
    const { pia, cal, asset, receipt } = await sale({ file: await drawPhoto(randomUUID()) });
    const path = `/v1/assets/${asset.id}`;
    expect((await patch(cal, path, { caption: 'Mine' })).body.code).toBe('role_forbidden');
    await success(patch(pia, path, { caption: 'Not Rome: Milan', reason: 'Wrong city' }));
    await success(patch(pia, path, { prices: { editorial: 60 } }));
    const file = await drawPhoto(randomUUID());
    const body = formOf({ file, name: 'uncropped.jpg' });
    await success(at(2).call('PATCH', path, { token: pia.token, body }));
    expect((await at(3).get(cal, `${path}/original`)).bytes).toEqual(file);
    expect((await at(3).get(cal, `${path}/original?version=1`)).bytes).toHaveLength(asset.bytes);

    expect(await success(kill(pia, asset))).toMatchObject({ status: 'killed', version: 5 });
    expect((await at(3).read(cal, '/v1/notices')).items).toMatchObject([
      { type: 'corrected', asset: { caption: 'Not Rome: Milan', reason: 'Wrong city' } },
      { type: 'corrected', asset: { fileName: 'uncropped.jpg', caption: 'Not Rome: Milan' } },
      { type: 'killed', asset: { reason: 'Staged' } },
    ]);
    const first = await at(0).read(cal, '/v1/notices?limit=1');
    expect((await at(1).read(cal, `/v1/notices?after=${first.cursor}`)).items).toHaveLength(2);
    expect((await at(3).read(pia, '/v1/notices')).items).toEqual([]);
    for (const part of ['preview', 'original', 'original?version=1']) {
      expect((await at(0).get(cal, `${path}/${part}`)).status).toBe(410);
    }
    expect((await at(0).read(cal, `/v1/licences/${receipt.id}`)).status).toBe('refunded');
    expect([await reconciled(cal), await reconciled(pia)]).toEqual([50, 0]);
  });

  test("the cursor of notices advances past the changes of other people's licences", async () => {
    const { pia, asset } = await sale();
    await success(patch(pia, `/v1/assets/${asset.id}`, { caption: 'Changed' }));
    const { cursor: head } = await at(1).read(pia, '/v1/feed?after=latest');
    const page = await at(2).read(pia, `/v1/notices?after=${head - 1}`);
    expect(page).toEqual({ items: [], cursor: head, more: false });
  });

  test('a replaced file keeps its first answer after an admin has killed it', async () => {
    const { pia, asset } = await sale();
    const form = { file: Buffer.from(randomUUID()) };
    const replace = () =>
      at(1).call('PATCH', `/v1/assets/${asset.id}`, { ...pia, key: 'once', body: formOf(form) });
    const first = await success(replace());
    await success(kill(at(0).admin, asset));
    expect(await success(replace())).toEqual(first);
  });

  test("an admin's key that may only read sees nobody's payout or receipt", async () => {
    const { pia, receipt } = await sale();
    const { id } = await success(payOut(pia, 5));
    const { admin } = at(0);
    const narrow = await success(at(0).post(admin, '/v1/keys', { label: 'x', scopes: ['read'] }));
    for (const path of [`/v1/payouts/${id}`, `/v1/licences/${receipt.id}`]) {
      const answers = [await at(0).get(narrow, path), await at(0).get(admin, path)];
      expect(answers.map(({ status }) => status)).toEqual([404, 200]);
    }
  });

  test('a withdrawal stops sales and leaves licences', async () => {
    const { pia, cal, asset } = await sale();
    await success(at(2).call('POST', `/v1/assets/${asset.id}/withdraw`, { token: pia.token }));
    const late = await at(3).order(await at(3).customerWith(50), asset);
    expect(late.body.code).toBe('asset_withdrawn');
    expect((await at(0).get(cal, `/v1/assets/${asset.id}/original`)).status).toBe(200);
  });

  test('an order that races a kill is refused or refunded, never kept', async () => {
    const { pia, cal, asset } = await sale();
    const rivals = await Promise.all([0, 1, 2, 3, 4, 5].map((n) => at(n).customerWith(50)));
    const [killing, ...orders] = await Promise.all([
      kill(pia, asset),
      ...rivals.map((rival, n) => at(n).order(rival, asset)),
    ]);
    expect(killing.status).toBe(200);
    for (const { status } of orders) expect([201, 410]).toContain(status);
    for (const customer of [cal, ...rivals]) expect(await reconciled(customer)).toBe(50);
    expect(await reconciled(pia)).toBe(0);
  });

  test('cashing out before a kill leaves a debt, which later earnings pay unasked', async () => {
    const { pia, cal, asset } = await sale();
    const payout = await success(payOut(pia, 50));
    const settle = `/v1/payouts/${payout.id}/settle`;
    await success(at(2).post(at(0).admin, settle, { status: 'paid', reference: 'wire 1' }));
    await success(kill(at(0).admin, asset));
    expect(await at(3).read(pia, '/v1/wallet')).toMatchObject({ balance: 0, owes: 50 });
    expect(await reconciled(cal)).toBe(0);

    const next = await at(0).publish(pia, { editorial: 70 });
    await success(at(1).order(await at(1).customerWith(70), next));
    while ((await at(2).balance(cal)) === 0) await new Promise((done) => setTimeout(done, 200));
    expect([await reconciled(cal), await reconciled(pia)]).toEqual([50, 20]);
  });

  test('a payout needs its key, holds its coins, and gives them back unless it is paid', async () => {
    const { pia } = await sale();
    expect((await at(0).post(pia, '/v1/payouts', { amount: 5 })).body.detail).toMatch(
      /Idempotency/,
    );
    const [first, second] = [await success(payOut(pia, 20)), await success(payOut(pia, 25))];
    expect((await payOut(pia, 6)).body).toMatchObject({ code: 'insufficient_coins', missing: 1 });
    expect(await at(2).read(pia, '/v1/wallet')).toMatchObject({ balance: 5, onHold: 45 });

    await success(at(2).post(pia, `/v1/payouts/${first.id}/cancel`, {}));
    const settle = (status: string) =>
      at(3).post(at(0).admin, `/v1/payouts/${second.id}/settle`, { status });
    await success(settle('rejected'));
    expect((await settle('paid')).body.code).toBe('payout_settled');
    const { items } = await at(0).read(pia, '/v1/payouts');
    expect(items).toMatchObject([{ status: 'cancelled' }, { status: 'rejected' }]);
    expect(await reconciled(pia)).toBe(50);
  });

  test('a statement as CSV keeps numbers as numbers and text as text', async () => {
    const { cal, pia, asset } = await sale();
    const options = { token: cal.token, headers: { Accept: 'text/csv' } };
    const { bytes, headers } = await at(2).call('GET', '/v1/statement?limit=1', options);
    const [header, mint, purchase, end] = bytes.toString().split('\r\n');
    expect(headers.get('Content-Type')).toBe('text/csv; charset=utf-8');
    expect(header).toBe(
      '\ufeffid,at,type,amount,fee,net,asset,counterparty,key,reference,source,title,licence,editor,money,currency,balance',
    );
    expect(mint).toContain('"mint",50,0,50,,"admin",,');
    expect(purchase).toContain(
      `"purchase",-50,0,-50,"${asset.id}","${pia.account}","${cal.key.id}","'=HYPERLINK(""x"")"`,
    );
    expect(end).toBe('');
    const others = await at(2).get(pia, `/v1/statement?account=${cal.account}`);
    expect(others.body.code).toBe('role_forbidden');
  });

  test('a mint to the wrong account is reversed, and its reference then mints again', async () => {
    const [wrong, right] = [await at(0).register('customer'), await at(0).register('customer')];
    const reference = randomUUID();
    const { id } = await at(1).mint(wrong, 80, reference);
    const reversal = await success(
      at(2).post(at(0).admin, `/v1/mints/${id}/reverse`, { reason: 'Typo' }),
    );
    const listed = await at(3).read(at(0).admin, `/v1/mints?reference=${reference}`);
    expect(listed.items).toMatchObject([{ id, reversal }]);
    await at(3).mint(right, 80, reference);
    await at(0).mint(right, 80, reference);
    expect([await reconciled(wrong), await reconciled(right)]).toEqual([0, 80]);
  });

  test("a customer's caption becomes a version only when the photographer approves it", async () => {
    const { pia, cal, asset } = await sale();
    const { id } = await success(at(0).post(cal, '/v1/edits', { asset: asset.id }));
    const propose = () => at(1).post(cal, `/v1/edits/${id}/proposal`, { caption: 'Better' });
    expect((await propose()).body.code).toBe('edit_right_required');
    await success(at(2).post(pia, `/v1/edits/${id}/answer`, { grant: true }));
    await success(propose());
    expect((await at(3).read(cal, `/v1/assets/${asset.id}`)).version).toBe(1);

    await success(at(0).post(pia, `/v1/edits/${id}/decision`, { proposal: 1, approve: true }));
    expect(await at(3).read(cal, `/v1/assets/${asset.id}`)).toMatchObject({
      version: 2,
      caption: 'Better',
      photographer: pia.account,
      editedBy: cal.account,
    });
  });

  test('polling a statement through any gateway sees each sale once', async () => {
    const pia = await at(0).register('photographer');
    const buyers = await Promise.all([0, 1, 2, 3].map((index) => at(index).customerWith(1000)));
    const assets = await Promise.all(Array.from({ length: 12 }, () => at(0).publish(pia)));
    const offers = (index: number) => at(index).read(pia, `/v1/assets/${assets[0]!.id}/offers`);
    expect((await offers(1)).earlierLicences).toBe(0);

    let isSelling = true;
    const selling = Promise.all(
      buyers.map(async (buyer, index) => {
        const ids: string[] = [];
        for (const asset of assets) ids.push((await success(at(index).order(buyer, asset))).id);
        return ids;
      }),
    ).finally(() => (isSelling = false));
    const seen: string[] = [];
    for (let turn = 0, after = '', goOn = true; goOn; turn++) {
      const wasSelling = isSelling;
      const page = await at(turn).read(pia, `/v1/statement?limit=5&after=${after}`);
      seen.push(...page.items.map(({ source }: { source: string }) => source));
      [after, goOn] = [page.cursor, wasSelling || page.more];
    }
    expect(seen.sort()).toEqual((await selling).flat().sort());
    expect((await offers(1)).earlierLicences).toBe(buyers.length);
  });

  test('a password is changed, and an account suspended and reset with its coins kept', async () => {
    const { admin } = at(0);
    const cal = await at(0).customerWith(9);
    const path = `/v1/accounts/${cal.account}`;
    const logIn = async (password: string) =>
      (await at(1).call('POST', '/v1/sessions', { json: { name: cal.account, password } })).status;
    const set = async (key: string, password: string, currentPassword?: string) => {
      const json = { password, currentPassword };
      const { body } = await at(1).call('PUT', '/v1/me/password', { token: cal.token, key, json });
      return body.code ?? 'set';
    };
    expect([
      await set('a', 'first secret'),
      await set('b', 'second secret'),
      await set('b', 'second secret', 'a guess'),
      await set('b', 'second secret', 'first secret'),
      await set('b', 'second secret', 'first secret'),
      await set('b', 'third secret', 'second secret'),
    ]).toEqual([
      'set',
      'password_required',
      'wrong_password',
      'set',
      'set',
      'idempotency_conflict',
    ]);
    expect([await logIn('first secret'), await logIn('second secret')]).toEqual([401, 201]);

    await success(patch(admin, path, { status: 'suspended' }));
    expect((await at(1).get(cal, '/v1/wallet')).body.code).toBe('account_suspended');
    await success(patch(admin, path, { status: 'active' }));
    const session = await success(at(1).post(admin, `${path}/reset`, {}));
    expect((await at(1).get(cal, '/v1/wallet')).body.code).toBe('key_revoked');
    expect(await logIn('second secret')).toBe(401);
    expect(await at(2).balance(session)).toBe(9);
  });
}

import type { Page } from 'playwright-core';
import type { StoreCheckPage } from '../../protocol/http/store';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { success, type User } from '../support/http';
import { confirm, expectAlert, HOSTILE, loseNextReply, press, rowWith } from './dialogs';

describeBrowser("the admin's views", () => {
  const site = useSite();
  const open = (path: string) => site.open(site.market.admin, path);
  const read = (path: string) => site.market.read(site.market.admin, path);
  const setProfile = ({ token }: User, json: object) =>
    success(site.market.call('PUT', '/v1/me/profile', { token, json }));

  async function review(page: Page, account: string, amount: string, reference: string) {
    await page.getByLabel('Account', { exact: true }).fill(account);
    await page.getByLabel('Coins').fill(amount);
    await page.getByLabel('Bank reference').fill(reference);
    await press(page, 'Review mint');
  }

  test('a token opens the address that was asked for, and a mint is confirmed and made once', async () => {
    const { market } = site;
    const gazette = await market.register('customer', 'gazette');
    await setProfile(gazette, { displayName: HOSTILE, contact: 'desk@gazette.example' });
    const page = await site.open(null, '/admin/mints');
    await page.getByRole('button', { name: 'Use a token' }).click();
    await page.getByLabel('Token').fill(market.admin.token);
    await press(page, 'Log in');
    await page.getByText('No coins have been minted yet.').waitFor();

    await review(page, ' Gazette', '1500', 'SEPA 0001');
    await page.getByRole('dialog', { name: 'Mint 1,500 coins?' }).getByText(HOSTILE).waitFor();
    await expectSound(page, 'mint-confirm');
    expect(await market.balance(gazette)).toBe(0);
    await loseNextReply(page, '/v1/mints');
    await page.getByRole('button', { name: 'Mint', exact: true }).dblclick();

    await rowWith(page, 'SEPA 0001').waitFor();
    expect(await market.balance(gazette)).toBe(1500);
    expect(await page.getByLabel('Coins').inputValue()).toBe('');
  });

  test('a mistaken mint is refused before it is confirmed', async () => {
    const { account } = await site.market.register('customer');
    await site.market.mint({ account }, 5, 'used-1');
    const page = await open('/admin/mints');
    for (const [name, amount, reference, refusal] of [
      ['nobody', '5', 'new', /no account nobody/],
      [account, '1.500', 'new', /not a whole number/],
      [account, '0', 'new', /A mint is of 1 to/],
      [account, '5', 'USED-1', /mints only once/],
    ] as const) {
      await review(page, name, amount, reference);
      await expectAlert(page, refusal);
    }
  });

  test('the latest mints come first, and an old one is looked up and reversed', async () => {
    const { market } = site;
    const herald = await market.register('customer', 'herald');
    await market.mint(herald, 700, HOSTILE);
    await Promise.all(Array.from({ length: 30 }, (_, n) => market.mint(herald, 10, `SEPA 1${n}`)));
    await market.mint(herald, 10, 'the latest');
    const page = await open('/admin/mints');
    await page.getByRole('row').nth(1).getByText('the latest').waitFor();
    await page.getByRole('link', { name: 'Older' }).click();
    await rowWith(page, HOSTILE).waitFor();
    await page.goBack();
    await rowWith(page, 'the latest').waitFor();
    await expectSound(page, 'mints');

    await page.getByLabel('Look up a reference').fill(HOSTILE);
    await rowWith(page, HOSTILE).getByRole('button', { name: 'Reverse' }).click();
    await page.getByLabel('Reason').fill('<b>Wrong account</b>');
    await confirm(page, 'Reverse mint');

    await rowWith(page, '<b>Wrong account</b>').waitFor();
    expect(await market.balance(herald)).toBe(310);
    await expectSound(page, 'mint-reversed');
  });

  test('payouts are paid or rejected, unless they were cancelled meanwhile', async () => {
    const { market } = site;
    const pia = await market.register('photographer', 'pia');
    await market.mint(pia, 1000);
    const ask = (amount: number) =>
      success(market.post(pia, '/v1/payouts', { amount }, `p${amount}`));
    const [, , cancelled] = [await ask(111), await ask(222), await ask(333)];
    const page = await open('/admin/payouts');
    const choose = (amount: string, name: string) =>
      rowWith(page, amount).getByRole('button', { name }).click();
    await rowWith(page, '333').waitFor();
    await expectSound(page, 'payouts');

    await choose('111', 'Mark paid');
    await page.getByLabel('Transfer reference').fill(HOSTILE);
    await expectSound(page, 'payout-paid');
    await confirm(page, 'Mark paid');
    await choose('222', 'Reject');
    await confirm(page, 'Reject payout');
    await choose('333', 'Mark paid');
    await success(market.post(pia, `/v1/payouts/${cancelled.id}/cancel`, undefined));
    await press(page, 'Mark paid');
    await expectAlert(page, 'already cancelled');
    await confirm(page, 'Cancel');

    await page.getByText('Nobody is waiting to be paid.').waitFor();
    expect(await market.balance(pia)).toBe(889);
    await page.getByRole('link', { name: 'Paid' }).click();
    await rowWith(page, HOSTILE).waitFor();
  });

  test('an account is found, suspended, let back and reset', async () => {
    const { market } = site;
    const zoe = await market.register('photographer', 'zoë.k');
    await market.mint(zoe, 42);
    await setProfile(zoe, {
      displayName: 'Zoë K.',
      about: HOSTILE,
      website: 'https://zoe.example',
    });
    const answerTo = async (user: { token: string }) =>
      (await market.get(user, '/v1/me')).body.code;
    const page = await open('/admin/accounts');
    await rowWith(page, 'zoë.k').waitFor();
    await expectSound(page, 'accounts');
    await page.getByLabel('Find by name').fill('<b>');
    await page.getByText('No name begins with “<b>”.').waitFor();
    await page.getByLabel('Find by name').fill('ZO');
    await page.getByRole('link', { name: 'zoë.k' }).click();
    await page.getByText('42 coins').waitFor();
    await page.getByText(HOSTILE).waitFor();
    const statement = await page.getByRole('link', { name: 'Statement' }).getAttribute('href');
    expect(statement).toBe('/wallet?account=zo%C3%AB.k');
    await expectSound(page, 'account-of-another');

    await press(page, 'Suspend');
    await confirm(page, 'Suspend');
    expect(await answerTo(zoe)).toBe('account_suspended');
    await press(page, 'Let act again');
    await confirm(page, 'Let act again');
    expect(await answerTo(zoe)).toBeUndefined();

    await loseNextReply(page, '/reset');
    await press(page, 'Reset');
    await press(page, 'Reset account');
    await expectAlert(page, 'Reset it again');
    await confirm(page, 'Close');
    await press(page, 'Reset');
    await press(page, 'Reset account');
    const token = await page.getByRole('textbox', { name: 'Token' }).inputValue();
    expect(await market.balance({ token })).toBe(42);
    expect(await answerTo(zoe)).toBe('key_revoked');
    await confirm(page, 'Done');

    await page.goBack();
    await rowWith(page, 'zoë.k').waitFor();
    expect(await page.getByLabel('Find by name').inputValue()).toBe('ZO');
    await page.goto('/admin/accounts/nobody');
    await expectAlert(page, 'no account nobody');
  });

  test('topics, the fee and the terms are changed', async () => {
    const page = await open('/admin/settings');
    await press(page, 'Add topic');
    await page.getByRole('textbox', { name: 'Topic' }).fill(HOSTILE);
    await press(page, 'Add');
    await expectAlert(page, 'must be a topic');
    await page.getByRole('textbox', { name: 'Topic' }).fill('Sport/Football');
    await confirm(page, 'Add');
    await page.getByRole('list', { name: 'Topics' }).getByText('sport/football').waitFor();

    await press(page, 'Change fee');
    await page.getByLabel('Fee in percent').fill('12.345');
    await press(page, 'Save fee');
    await expectAlert(page, 'two decimals');
    await page.getByLabel('Fee in percent').fill('8,29');
    await confirm(page, 'Save fee');
    await page.getByText('8.29%', { exact: true }).waitFor();

    await press(page, 'Edit commercial terms');
    await confirm(page, 'Save terms');
    await press(page, 'Edit editorial terms');
    await page.getByLabel('Territory').fill(HOSTILE);
    await page.getByLabel('Duration in days').fill('365');
    await expectSound(page, 'terms');
    await confirm(page, 'Save terms');
    await page.getByText(HOSTILE).waitFor();

    expect(await read('/v1/settings')).toMatchObject({
      feeBasisPoints: 829,
      termsVersion: 2,
      terms: { editorial: { territory: HOSTILE, durationDays: 365 } },
    });
    await expectSound(page, 'settings');
  });

  test('health is shown, and the store is checked to its end', async () => {
    await site.market.publish(await site.market.register('photographer'));
    const page = await open('/admin/health');
    await page.getByText('Every channel and store is up.').waitFor();
    await press(page, 'Check the store');
    await page.getByText(/Finished: 1 file, .* 1 original checked\. No fault found/).waitFor();
    await expectSound(page, 'health');
  });

  test('health refreshes by itself, and shows no old state once the gateway is silent', async () => {
    const status = await read('/v1/status');
    status.channels[3] = { name: 'trades', status: 'down', latencyMs: null };
    const page = await open('/admin/settings');
    await page.clock.install();
    await page.goto('/admin/health');
    await page.getByText('Every channel and store is up.').waitFor();

    await page.route('**/v1/status', (route) =>
      route.fulfill({ json: { ...status, uncreditedMints: null } }),
    );
    await page.clock.fastForward('00:20');
    await page.getByText('The trades channel is down.').waitFor();
    await page.getByText('Unknown').waitFor();

    await page.route('**/v1/status', () => undefined);
    await press(page, 'Refresh');
    await page.clock.fastForward('00:11');
    await expectAlert(page, 'cannot be reached');
    expect(await page.getByText(/^Up/).count()).toBe(0);
  });

  test('a store check that fails goes on from where it was, and keeps its findings', async () => {
    const { id, sha256: name } = await site.market.publish(
      await site.market.register('photographer'),
    );
    const checked = { blobs: 2, records: 0, originals: 1 };
    const repair = {
      kind: 'blob',
      name,
      store: 'backup',
      fault: 'damaged',
      repaired: true,
    } as const;
    const loss = {
      kind: 'original',
      name,
      asset: id,
      store: null,
      fault: 'missing',
      repaired: false,
    } as const;
    const answers: (StoreCheckPage | null)[] = [
      { items: [repair], checked, unchecked: ['backup'], cursor: 'feed/0', more: true },
      null,
      { items: [loss], checked, unchecked: [], cursor: 'feed/9', more: false },
    ];
    const cursors: unknown[] = [];
    const page = await open('/admin/health');
    await page.route('**/v1/store/check', (route) => {
      cursors.push(route.request().postDataJSON().after);
      const json = answers.shift();
      return json ? route.fulfill({ json }) : route.abort();
    });

    await press(page, 'Check the store');
    await expectAlert(page, 'cannot be reached');
    await press(page, 'Go on');

    await page
      .getByText(/Finished: 4 files.* 2 faults found, 1 repaired. The backup store was down/)
      .waitFor();
    await page.getByRole('row').nth(1).getByText('Not repaired').waitFor();
    expect(cursors).toEqual([undefined, 'feed/0', 'feed/0']);
    await page.getByRole('table').scrollIntoViewIfNeeded();
    await expectSound(page, 'store-findings');
  });

  test('a store check can be stopped', async () => {
    const checked = { blobs: 1, records: 0, originals: 0 };
    const json = { items: [], checked, unchecked: [], cursor: 'blobs/a', more: true };
    const page = await open('/admin/health');
    await page.route('**/v1/store/check', (route) => route.fulfill({ json }));
    await press(page, 'Check the store');
    await page.getByText('Checking. So far:').waitFor();
    await press(page, 'Stop');
    await page.getByText('Not finished. So far:').waitFor();
  });

  test('a customer has none of these views', async () => {
    const page = await site.open(await site.market.register('customer'), '/admin/mints');
    await page.getByRole('heading', { name: 'Not found' }).waitFor();
    expect(await page.getByRole('link', { name: 'Mints' }).count()).toBe(0);
  });
});

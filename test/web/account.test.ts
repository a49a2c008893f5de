import { describeBrowser, expectSound, useSite } from '../support/browser';
import { success } from '../support/http';
import { confirm, expectAlert, HOSTILE, loseNextReply, press, rowWith } from './dialogs';

describeBrowser("one's own account", () => {
  const site = useSite();

  test('a profile is written, changed and erased', async () => {
    const pia = await site.market.register('photographer', 'pia');
    const profile = async () => (await site.market.read(pia, '/v1/me')).account.profile;
    const page = await site.open(pia, '/account');
    await page.getByText('You have no profile.').waitFor();

    await press(page, 'Edit profile');
    await page.getByLabel('Display name').fill('Pia Lindqvist');
    await page.getByLabel('About').fill(HOSTILE);
    await page.getByLabel('Website').fill('javascript:alert(1)');
    await press(page, 'Save profile');
    await expectAlert(page, 'must start with http');
    await page.getByLabel('Website').fill('https://pia.example');
    await confirm(page, 'Save profile');
    await page.getByText(HOSTILE).waitFor();
    await expectSound(page, 'account');

    await press(page, 'Edit profile');
    await page.getByLabel('Website').fill('');
    await expectSound(page, 'profile');
    await confirm(page, 'Save profile');
    expect(await profile()).toEqual({ displayName: 'Pia Lindqvist', about: HOSTILE });

    await press(page, 'Erase');
    await confirm(page, 'Erase profile');
    await page.getByText('You have no profile.').waitFor();
    expect(await profile()).toBeNull();
  });

  test('a token is made, copied and revoked', async () => {
    const { market } = site;
    const permissions = ['clipboard-read', 'clipboard-write'];
    const page = await site.open(await market.register('customer'), '/account', { permissions });
    await rowWith(page, 'This login').waitFor();

    await press(page, 'New token');
    await page.getByLabel('Label').fill(HOSTILE);
    await page.getByRole('checkbox', { name: /^Buy/ }).check();
    await page.getByLabel('Last day').fill('2001-01-01');
    await press(page, 'Make token');
    await expectAlert(page, 'That day has passed.');
    await page.getByLabel('Last day').fill('2099-01-31');
    await expectSound(page, 'token-form');
    await press(page, 'Make token');
    await press(page, 'Copy');
    await page.getByText('Copied.').waitFor();
    await expectSound(page, 'token');
    const token = await page.evaluate<string>('navigator.clipboard.readText()');
    expect((await market.read({ token }, '/v1/me')).key).toMatchObject({
      label: HOSTILE,
      scopes: ['read', 'buy'],
      expiresAt: '2099-01-31T23:59:59.000Z',
    });
    await confirm(page, 'Done');
    expect(await page.content()).not.toContain(token);

    await rowWith(page, HOSTILE).getByRole('button', { name: 'Revoke' }).click();
    await confirm(page, 'Revoke token');
    await press(page, 'Show 1 revoked or expired');
    await rowWith(page, HOSTILE).getByText('Revoked').waitFor();
    expect((await market.get({ token }, '/v1/me')).body.code).toBe('key_revoked');
  });

  test('a lost reply makes one token, and says that it cannot be shown', async () => {
    const cal = await site.market.register('customer');
    const page = await site.open(cal, '/account');
    await loseNextReply(page, '/v1/keys');
    await press(page, 'New token');
    await page.getByLabel('Label').fill('night desk');
    await press(page, 'Make token');

    await expectAlert(page, 'Revoke it in the list');
    await confirm(page, 'Close');
    await rowWith(page, 'night desk').waitFor();
    expect((await site.market.read(cal, '/v1/keys')).items).toHaveLength(2);
  });

  test('the only way in cannot be revoked until a password is set', async () => {
    const cal = await site.market.register('customer');
    const page = await site.open(cal, '/account');
    await press(page, 'Revoke');
    await expectAlert(page, 'has no password');
    await page.keyboard.press('Escape');

    await page.getByLabel('New password').fill(' correct horse');
    await page.getByLabel('Type it again').fill('correct horse');
    await press(page, 'Set password');
    await expectAlert(page, 'differ');
    await page.getByLabel('Type it again').fill(' correct horse');
    await page.keyboard.press('Enter');
    await page.getByText('Your password is set').waitFor();
    await press(page, 'Revoke');
    await press(page, 'Revoke token');

    await page.getByRole('heading', { name: 'Log in' }).waitFor();
    await page.getByLabel('Name').fill(cal.account);
    await page.getByLabel('Password', { exact: true }).fill(' correct horse');
    await confirm(page, 'Log in');
    await rowWith(page, 'This login').waitFor();
  });

  test('a password is changed with the present one, and logging out everywhere leaves tokens', async () => {
    const { market } = site;
    const json = { name: 'mover', password: 'first secret' };
    const here = await success(
      market.call('POST', '/v1/accounts', { json: { ...json, role: 'customer' } }),
    );
    const there = await success(market.call('POST', '/v1/sessions', { json }));
    const bot = await success(
      market.post(there, '/v1/keys', { label: 'night bot', scopes: ['read'] }),
    );
    const statuses = () =>
      Promise.all([here, there, bot].map(async (one) => (await market.get(one, '/v1/me')).status));
    const page = await site.open(here, '/account');

    await page.getByLabel('Present password').fill('a guess');
    await page.getByLabel('New password').fill('second secret');
    await page.getByLabel('Type it again').fill('second secret');
    await press(page, 'Set password');
    await expectAlert(page, 'present password is wrong');
    await page.getByLabel('Present password').fill('first secret');
    await press(page, 'Set password');
    await page.getByText('your other logins have ended').waitFor();
    expect(await statuses()).toEqual([200, 401, 200]);

    await press(page, 'Log out everywhere');
    await page.getByRole('dialog').getByText('night bot').waitFor();
    await expectSound(page, 'log-out-everywhere');
    await press(page, 'End all logins');
    await page.getByRole('heading', { name: 'Log in' }).waitFor();
    expect(await statuses()).toEqual([401, 401, 200]);
  });

  test('revoking a token shows first what was got through it', async () => {
    const { market } = site;
    const cal = await market.register('customer');
    const grant = (by: { token: string }, label: string) =>
      success(market.post(by, '/v1/keys', { label, scopes: ['all'] }));
    const child = await grant(await grant(cal, 'night desk'), 'stringer');
    const page = await site.open(cal, '/account');
    await rowWith(page, 'stringer').getByText('night desk').waitFor();
    await expectSound(page, 'tokens');

    await rowWith(page, 'night desk')
      .filter({ hasNotText: 'stringer' })
      .getByRole('button')
      .click();
    await page.getByRole('dialog').getByText('stringer').waitFor();
    await expectSound(page, 'revoke');
    await confirm(page, 'Revoke token');
    expect((await market.get(child, '/v1/me')).body.code).toBe('key_revoked');
  });

  test('the token from a reset leads to a password, and ends with that', async () => {
    const { market } = site;
    const cal = await market.register('customer');
    const reset = await success(market.post(market.admin, `/v1/accounts/${cal.account}/reset`, {}));
    const page = await site.open(reset, '/wallet');
    await page.getByRole('heading', { name: 'Choose a password' }).waitFor();
    await expectSound(page, 'after-reset');
    await page.getByLabel('New password').fill('correct horse');
    await page.getByLabel('Type it again').fill('correct horse');
    await press(page, 'Set password');

    await page.getByRole('heading', { name: 'Wallet' }).waitFor();
    expect((await market.get(reset, '/v1/me')).body.code).toBe('key_revoked');
  });

  test('a narrow token is told what it cannot do', async () => {
    const cal = await site.market.register('customer');
    const narrow = { label: 'reader', scopes: ['read'] };
    const page = await site.open(
      await success(site.market.post(cal, '/v1/keys', narrow)),
      '/account',
    );

    await expectAlert(page, 'The token that you logged in with may not do this.');
    await page.getByText('To set a password, log in with').waitFor();
    expect(await page.getByRole('button', { name: 'New token' }).count()).toBe(0);
  });
});

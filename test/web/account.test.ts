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
    await press(page, 'Revoke token');
    await expectAlert(page, 'has no password');
    await confirm(page, 'Cancel');

    await page.getByLabel('New password').fill(' correct horse');
    await page.getByLabel('Type it again').fill('correct horse');
    await press(page, 'Set password');
    await expectAlert(page, 'differ');
    await page.getByLabel('Type it again').fill(' correct horse');
    await page.keyboard.press('Enter');
    await page.getByText('Your password is set.').waitFor();
    await press(page, 'Revoke');
    await confirm(page, 'Revoke token');

    await page.getByRole('heading', { name: 'Log in' }).waitFor();
    await page.getByLabel('Name').fill(cal.account);
    await page.getByLabel('Password').fill(' correct horse');
    await press(page, 'Log in');
    await rowWith(page, 'This login').waitFor();
  });

  test('a narrow token is told what it cannot do', async () => {
    const cal = await site.market.register('customer');
    const narrow = { label: 'reader', scopes: ['read'] };
    const page = await site.open(
      await success(site.market.post(cal, '/v1/keys', narrow)),
      '/account',
    );

    await expectAlert(page, 'keys');
    await page.getByText('To set a password, log in with').waitFor();
    expect(await page.getByRole('button', { name: 'New token' }).count()).toBe(0);
  });
});

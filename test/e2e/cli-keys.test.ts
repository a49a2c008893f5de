import { useDesk } from '../support/cli-desk';

const desk = useDesk();
type Person = ReturnType<typeof desk.person>;

const CHANGE = ['password', '--password-stdin'];

async function refusal(who: Person, args: string[], stdin?: string) {
  const { status, stderr } = await who.run([...args, '--json'], { stdin });
  return [status, JSON.parse(stderr).code];
}

const holder = (token: string) => desk.person('holder', { HYPERPUBSUB_TOKEN: token.trim() });
const works = (...people: Person[]) =>
  Promise.all(people.map(async (one) => (await one.run(['whoami'])).status === 0));
const tokenFrom = async (who: Person, label: string) => {
  const { id, token } = await who.json(['keys', 'create', label, '--scope', 'all']);
  return { id, ...holder(token) };
};

/** An account with a password, logged in on two computers, with a token from the first. */
async function household() {
  const { name } = await desk.account('customer').then(async (cal) => {
    await cal.json(CHANGE, { stdin: 'first password\n' });
    return cal;
  });
  const [laptop, phone] = [desk.person(`${name}-laptop`), desk.person(`${name}-phone`)];
  const login = ['login', name, '--password-stdin'];
  for (const one of [laptop, phone]) await one.json(login, { stdin: 'first password' });
  return { laptop, phone, login, bot: await tokenFrom(laptop, 'night bot') };
}

test('a new password takes the old one, ends it and the other logins, and names the tokens', async () => {
  const { laptop, phone, login, bot } = await household();
  expect(await refusal(laptop, CHANGE, 'second password')).toEqual([2, 'usage']);
  expect(await refusal(laptop, CHANGE, 'first password\nshort')).toEqual([2, 'usage']);
  expect(await refusal(laptop, CHANGE, 'a guess\nsecond password')).toEqual([1, 'wrong_password']);

  const { stderr } = await laptop.run(CHANGE, { stdin: 'first password\r\nsecond password\r\n' });

  expect(stderr).toContain(`${bot.id}  night bot`);
  expect(await works(laptop, phone, bot)).toEqual([true, false, true]);
  expect(await refusal(phone, login, 'first password')).toEqual([1, 'wrong_password']);
  await phone.json(login, { stdin: 'second password' });
});

test('logging out, here or everywhere, leaves the tokens', async () => {
  const { laptop, phone, bot } = await household();
  await laptop.json(['logout']);
  expect(await works(laptop, phone, bot)).toEqual([false, true, true]);
  expect(await refusal(bot, ['logout'])).toEqual([2, 'usage']);
  expect((await bot.run(['logout', '--everywhere'])).stdout).toMatch(/Ended 1 login[^]*night bot/);
  expect(await works(phone, bot)).toEqual([false, true]);
});

test('the list says which key granted which, and revoking one shows and ends the rest', async () => {
  const cal = await desk.account('customer');
  const desk1 = await tokenFrom(cal, 'desk');
  const script = await tokenFrom(desk1, 'script');
  expect((await cal.run(['keys'])).stdout).toMatch(new RegExp(`script +all +${desk1.id}`));

  const { stderr } = await cal.run(['keys', 'revoke', desk1.id]);

  expect(stderr).toContain(`${script.id}  script`);
  expect(await works(cal, desk1, script)).toEqual([true, false, false]);
});

test('saving the token from a reset gives its owner a key of her own, and ends the token', async () => {
  const cal = await desk.account('customer', 40);
  const { stdout: token } = await desk.admin().run(['admin', 'reset', cal.name, '--yes']);
  expect(await refusal(cal, ['wallet'])).toEqual([1, 'key_revoked']);
  expect(await refusal(cal, ['login', 'other', '--token-stdin'], token)).toEqual([2, 'usage']);
  expect((await holder(token).run(['whoami'])).stdout).toContain('hyperpubsub password');

  const { stderr } = await cal.run(['login', cal.name, '--token-stdin'], { stdin: token });

  expect(stderr).toContain('set a password');
  expect(await cal.balance()).toBe(40);
  expect(await refusal(holder(token), ['wallet'])).toEqual([1, 'key_revoked']);
});

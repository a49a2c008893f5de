import { Identity } from './identity';
import { lock, unlock } from './passphrase';
import { seal, unseal, unsealFrom } from './seal';

const [pia, cal, dan] = [new Identity(), new Identity(), new Identity()];
const scoop = Buffer.from('a scoop');
const refusal = { code: 'damaged' };

test('a seed gives the same keys in every version', () => {
  expect(new Identity(Buffer.alloc(32, 7)).fingerprint).toBe('k3rbccnr3m150cqz48tv');
});

test('only its recipient opens a message, and only for its purpose', async () => {
  const sealed = await seal(pia, cal.keys, 'one', scoop);
  expect(sealed.includes(scoop)).toBe(false);
  expect(await unseal(cal, 'one', sealed, 'It')).toEqual({ sender: pia.keys, content: scoop });
  await expect(unseal(dan, 'one', sealed, 'It')).rejects.toMatchObject(refusal);
  await expect(unseal(cal, 'two', sealed, 'It')).rejects.toMatchObject(refusal);
  await expect(unsealFrom(dan.keys, cal, 'one', sealed, 'It')).rejects.toThrow('somebody else');
});

test.each([
  ['zero', '00'.repeat(32)],
  ['of order 8', 'e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800'],
])('a sender whose key is %s is refused, since no answer could be sealed', async (_, hex) => {
  const odd = new Identity();
  odd.keys.box = Buffer.from(hex, 'hex').toString('base64url');
  const malformed = { ...refusal, message: expect.stringContaining('a malformed point') };
  const sealed = await seal(odd, cal.keys, 'one', scoop);
  await expect(unseal(cal, 'one', sealed, 'It')).rejects.toMatchObject(malformed);
  await expect(seal(cal, odd.keys, 'one', scoop)).rejects.toMatchObject(malformed);
});

test('a message with any byte changed, or cut short anywhere, is refused', async () => {
  const sealed = await seal(pia, cal.keys, 'one', scoop);
  for (let at = 0; at < sealed.length; at += 3) {
    const altered = Buffer.from(sealed);
    altered[at]! ^= 1;
    for (const bytes of [altered, sealed.subarray(0, at)]) {
      await expect(unseal(cal, 'one', bytes, 'It')).rejects.toMatchObject(refusal);
    }
  }
});

test("nobody can put another's name to a message", async () => {
  const poser = Object.assign(new Identity(), { keys: pia.keys });
  const sealed = await seal(poser, cal.keys, 'one', scoop);
  await expect(unseal(cal, 'one', sealed, 'It')).rejects.toThrow('signature does not hold');
});

test('a locked file opens with its passphrase in any Unicode form, and with no other', async () => {
  const locked = await lock('cr\u00e8me br\u00fbl\u00e9e', scoop);
  expect(await unlock('cre\u0300me bru\u0302le\u0301e', locked, 'It')).toEqual(scoop);
  await expect(unlock('creme brulee', locked, 'It')).rejects.toMatchObject({
    code: 'wrong_passphrase',
  });
  locked[4] = 2;
  await expect(unlock('', locked, 'It')).rejects.toMatchObject({ code: 'newer_format' });
});

import { passwordRequired } from '../../chaincode/clients/key-actions';
import { Account } from '../../protocol/account';
import { PasswordBody } from '../../protocol/http/desk-inputs';
import { StagedPassword } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { signConsent } from '../../protocol/password-consent';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { generateKey, keyId, type SigningKey } from '../../protocol/signing';
import { type Access, permit } from '../auth/caller';
import { type Call, created, route } from '../http/route';
import { perform } from '../requests/perform';
import type { Records } from '../../store/object-store';
import { saveLoginKey } from './login-keys';
import { requireAccount } from './profiles';
import { checkPassword } from './sessions';
import { stagingArea } from './staging';

type PasswordCall = Call<Exclude<Access, 'public'>, unknown, unknown, PasswordBody>;

/** The login key that must consent to the change, unless none has to. */
async function unlockPresent(call: PasswordCall): Promise<SigningKey | undefined> {
  const { services, caller, body, requestId: id } = call;
  const { name } = caller.account;
  await services.reader.catchUp('clients');
  if ((await requireAccount(services, name)).loginKey === null) return undefined;
  // The ledger answers a repeat from its record, and by now its present password is the old one.
  if (await services.reader.outcome('clients', { account: name, id })) return undefined;

  const password = body.currentPassword ?? unwrap<string>(passwordRequired());
  const unlocked = await checkPassword(services, { name, password }, call.req.ip);
  if (unlocked) return unlocked.key;
  throw new RefusalError('wrong_password', 'The present password is wrong. Nothing was changed.');
}

/** Wraps a new login key, which does nothing until a `password.set` request names it. */
async function stagePassword(
  call: PasswordCall,
  store: Pick<Records, 'putRecord'>,
): Promise<StagedPassword> {
  const { services, caller, body, req } = call;
  permit(caller, { needs: 'all' });
  services.rateLimits.count('password', req.ip ?? '');
  const present = await unlockPresent(call);
  const key = generateKey();
  await saveLoginKey(store, caller.account.name, key, body.password);
  return { publicKey: key.publicKey, consent: present && signConsent(present, key.publicKey) };
}

export const passwordRoutes = [
  route({
    operationId: 'setPassword',
    method: 'put',
    path: '/v1/me/password',
    summary: 'Set or change the password. Other logins end, and named tokens stay.',
    access: { signs: 'password.set' },
    body: PasswordBody,
    reply: Account,
    async handle(call) {
      const { services, caller, body } = call;
      const staged = await stagePassword(call, services.store);
      const reply = await perform(call, intent('password.set', staged, {}));
      // A password cannot be in a fingerprint, so a repeat is checked against the one in force.
      const { name, loginKey } = await requireAccount(services, caller.account.name);
      if (loginKey === keyId(staged.publicKey)) return reply;
      if (await checkPassword(services, { name, password: body.password }, call.req.ip))
        return reply;
      throw new RefusalError(
        'idempotency_conflict',
        'This Idempotency-Key has been used, and this is not the password in force. Use a new key.',
      );
    },
  }),

  route({
    operationId: 'stagePassword',
    method: 'post',
    path: '/v1/passwords',
    summary: 'Store a password for a signed password.set request to name',
    access: { scope: 'all' },
    isIdempotent: true,
    body: PasswordBody,
    statuses: { 201: 'The input to sign' },
    reply: StagedPassword,
    async handle(call) {
      const staging = stagingArea(call.services.store, call.caller.account.name);
      return created(await stagePassword(call, staging));
    },
  }),
];

import { bankPasswordRequired } from '../../chaincode/clients/actions';
import { ACTIONS } from '../../protocol/actions';
import { BankDetailsBody } from '../../protocol/bank-details';
import { BankStanding, StagedBankDetails } from '../../protocol/http/books';
import { AccountQuery } from '../../protocol/http/desk-inputs';
import { intent } from '../../protocol/intents';
import { signConsent } from '../../protocol/password-consent';
import { RefusalError, unwrap } from '../../protocol/refusals';
import type { SigningKey } from '../../protocol/signing';
import type { Records } from '../../store/object-store';
import { requireAccount } from '../accounts/profiles';
import { checkPassword } from '../accounts/sessions';
import { stagingArea } from '../accounts/staging';
import { type Access, permit } from '../auth/caller';
import { type Call, created, ok, route } from '../http/route';
import { perform } from '../requests/perform';
import { banks, bankStanding } from './bank-details';
import { subjectOf } from './subject';

type BankCall = Call<Exclude<Access, 'public'>, unknown, unknown, BankDetailsBody>;

/** The login key that must consent to the change, if the account has a password. */
async function unlock({ services, caller, body, req }: BankCall): Promise<SigningKey | undefined> {
  const { name } = caller.account;
  await services.reader.catchUp('clients');
  if ((await requireAccount(services, name)).loginKey === null) return undefined;
  const password = body.password ?? unwrap<string>(bankPasswordRequired());
  services.rateLimits.count('password', req.ip ?? '');
  const unlocked = await checkPassword(services, { name, password }, req.ip);
  if (unlocked) return unlocked.key;
  throw new RefusalError('wrong_password', 'The password is wrong. Nothing was changed.');
}

async function stage(
  call: BankCall,
  store: Pick<Records, 'putRecord'>,
): Promise<StagedBankDetails> {
  permit(call.caller, ACTIONS['bank.set']);
  const loginKey = await unlock(call);
  const { password, ...details } = call.body;
  const hash = await banks.put(store, call.caller.account.name, details);
  return { hash, consent: loginKey && signConsent(loginKey, hash) };
}

export const bankRoutes = [
  route({
    operationId: 'getBankDetails',
    method: 'get',
    path: '/v1/bank-details',
    summary: "Where the caller is paid, with the scope `payout`. An admin can ask for anyone's.",
    access: { scope: null },
    query: AccountQuery,
    reply: BankStanding,
    async handle({ services, caller, query }) {
      permit(caller, { needs: caller.account.role === 'admin' ? 'admin' : 'payout' });
      return ok(await bankStanding(services, await subjectOf(services, caller, query.account)));
    },
  }),

  route({
    operationId: 'setBankDetails',
    method: 'put',
    path: '/v1/bank-details',
    summary: "Replace the caller's bank details. The admin's are shown to all, for buying coins.",
    access: { signs: 'bank.set' },
    body: BankDetailsBody,
    reply: BankStanding,
    // The details stay out of the fingerprint, whose unsalted hash the ledger would keep for ever.
    handle: async (call) =>
      perform(call, intent('bank.set', await stage(call, call.services.store), {})),
  }),

  route({
    operationId: 'stageBankDetails',
    method: 'post',
    path: '/v1/bank-details',
    summary: 'Store bank details for a signed bank.set request to name',
    access: { scope: 'all' },
    body: BankDetailsBody,
    statuses: { 201: 'The input to sign' },
    reply: StagedBankDetails,
    handle: async (call) =>
      created(await stage(call, stagingArea(call.services.store, call.caller.account.name))),
  }),

  route({
    operationId: 'eraseBankDetails',
    method: 'delete',
    path: '/v1/bank-details',
    summary: "Erase the caller's bank details. A payout run that is open keeps them until it ends.",
    access: { signs: 'bank.set' },
    reply: BankStanding,
    handle: (call) => perform(call, intent('bank.set', { hash: null })),
  }),
];

import { checkName } from '../../chaincode/clients/rules';
import { accounts, toAccount } from '../../chaincode/clients/tables';
import { RefusalError, throwIfRefused } from '../../protocol/refusals';
import { keyId } from '../../protocol/signing';
import { created, ok } from '../http/route';
import type { Flows } from '../requests/flow';
import type { Services } from '../services';
import { deleteLoginKey, hasLoginKey } from './login-keys';
import { dropOldProfiles, profiles, requireAccount } from './profiles';
import { adoptStaged } from './staging';

/** Refuses before the ledger is asked, so that a stranger's failures leave nothing in its blocks. */
export async function vetRegistration(
  { reader, registration }: Services,
  name: string,
): Promise<void> {
  if (registration === 'closed') {
    throw new RefusalError(
      'registration_closed',
      'This gateway takes no new accounts. Ask its operator for an invitation, and log in with its token.',
    );
  }
  throwIfRefused(checkName(name, await reader.get(accounts.at(name))));
}

/** Erases a wrapped login key, unless it is the account's present one. */
async function dropLoginKey(services: Services, name: string, id: string | null): Promise<void> {
  await services.reader.catchUp('clients');
  const account = await services.reader.get(accounts.at(name));
  if (id !== null && id !== account?.loginKey) await deleteLoginKey(services.store, name, id);
}

export const accountFlows = {
  'account.register': { vet: (services, { account }) => vetRegistration(services, account) },
  'key.revoke': {
    async reply(services, { loginKey, ...key }, name) {
      if (loginKey) await dropLoginKey(services, name, loginKey);
      return ok(key);
    },
  },
  'profile.set': {
    async vet({ store }, { account, input: { hash } }) {
      if (hash === null) return;
      await adoptStaged(store, account, hash);
      if (await profiles.get(store, account, hash)) return;
      throw new RefusalError('upload_required', 'Send the profile to /v1/profiles first.');
    },
    // A refusal or a repeat leaves the copy that this attempt stored unused.
    tidy: (services, { account, input }) => dropOldProfiles(services, account, [input.hash]),
    reply: async (services, { previous }, account) =>
      ok(await dropOldProfiles(services, account, [previous])),
  },
  'password.set': {
    async vet({ store }, { account, input }) {
      await adoptStaged(store, account, keyId(input.publicKey));
      if (await hasLoginKey(store, account, keyId(input.publicKey))) return;
      throw new RefusalError('upload_required', 'Send the password to /v1/passwords first.');
    },
    tidy: (services, { account, input }) => dropLoginKey(services, account, keyId(input.publicKey)),
    async reply(services, { previous }, name) {
      await dropLoginKey(services, name, previous);
      return ok(toAccount(await requireAccount(services, name)));
    },
  },
  'account.invite': { reply: (_, invited) => created({ ...invited, token: null }) },
  'account.reset': {
    async reply(services, { account, key, previousLoginKey }) {
      await dropLoginKey(services, account.name, previousLoginKey);
      return created({ account, key, token: null });
    },
  },
} satisfies Flows;

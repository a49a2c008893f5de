import { accounts } from '../../chaincode/clients/tables';
import type { Action, Results } from '../../protocol/actions';
import type { Replies } from '../../protocol/http/replies';
import { RefusalError, throwIfRefused } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { dropOldProfiles, readProfile } from '../accounts/profiles';
import { vetRegistration } from '../accounts/register';
import { feeReply, mintReply, topicReply } from '../admin/replies';
import { publishReply, vetTopics } from '../assets/read-assets';
import { checkClaim } from '../assets/uploads';
import { created, ok, type Reply } from '../http/route';
import { lookUpOrder, orderReply } from '../orders/place-order';
import type { Services } from '../services';

/** What a gateway does on either side of the ledger for a request that its client signed. */
export interface Flow<A extends Action> {
  /** Checks what only a gateway can know, or what must not reach a block. Throws a refusal. */
  vet?(services: Services, request: SignedRequest<A>): Promise<unknown>;
  /** Runs once the ledger has answered, whatever it said. */
  tidy?(services: Services, request: SignedRequest<A>): Promise<unknown>;
  reply(
    services: Services,
    result: Results[A],
    account: string,
  ): Reply<Replies[A]> | Promise<Reply<Replies[A]>>;
}

export const FLOWS: { [A in Action]: Flow<A> } = {
  'account.register': {
    vet: async (services, { account }) => throwIfRefused(await vetRegistration(services, account)),
    reply: (_, account) => created(account),
  },
  'session.open': { reply: (_, key) => created(key) },
  'key.add': { reply: (_, key) => created(key) },
  'key.revoke': { reply: (_, key) => ok(key) },
  'profile.set': {
    async vet({ store }, { account, input: { hash } }) {
      if (hash === null || (await readProfile(store, account, hash))) return;
      throw new RefusalError('upload_required', 'Send the profile to /v1/profiles first.');
    },
    // A refusal or a repeat leaves the copy that this attempt stored unused.
    tidy: (services, { account, input }) => dropOldProfiles(services, account, [input.hash]),
    reply: async (services, { previous }, account) =>
      ok(await dropOldProfiles(services, account, [previous])),
  },
  'coins.mint': {
    // A refusal is final, so the peer must first have heard of an account made a moment ago.
    vet: ({ reader }, { input }) => reader.find(accounts.at(input.account)),
    reply: mintReply,
  },
  'topic.add': { reply: (_, result) => topicReply(result) },
  'fee.set': { reply: feeReply },
  'asset.publish': {
    async vet({ store, reader }, { account, input }) {
      throwIfRefused(await vetTopics(reader, input.topics));
      throwIfRefused(await checkClaim(store, account, input));
    },
    reply: ({ reader }, result) => publishReply(reader, result),
  },
  'order.place': { vet: ({ reader }, { input }) => lookUpOrder(reader, input), reply: orderReply },
};

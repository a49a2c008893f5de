import type { Action, Results } from '../../protocol/actions';
import type { Replies } from '../../protocol/http/replies';
import type { SignedRequest } from '../../protocol/request';
import type { Reply } from '../http/route';
import type { Services } from '../services';

/** What a gateway does on either side of the ledger for a signed request. */
export interface Flow<A extends Action> {
  /** Checks what only a gateway can know, or what must not reach a block. Throws a refusal. */
  vet?(services: Services, request: SignedRequest<A>): Promise<unknown>;
  /** Runs once the ledger has answered, whatever it said, or an allowance has kept the request from it. */
  tidy?(services: Services, request: SignedRequest<A>): Promise<unknown>;
  reply(
    services: Services,
    result: Results[A],
    account: string,
  ): Reply<Replies[A]> | Promise<Reply<Replies[A]>>;
}

export type Flows = { [A in Action]: Flow<A> };

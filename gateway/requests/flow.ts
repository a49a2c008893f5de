import type { Action, ACTIONS, Replies, Results } from '../../protocol/actions';
import type { SignedRequest } from '../../protocol/request';
import type { Reply } from '../http/route';
import type { Services } from '../services';

type ReplyTo<A extends Action> = (
  services: Services,
  result: Results[A],
  account: string,
) => Reply<Replies[A]> | Promise<Reply<Replies[A]>>;

/** What a gateway does on either side of the ledger. An action that needs none of it has no flow. */
export interface Flow<A extends Action> {
  /** Checks what only a gateway can know, or what must not reach a block. Throws a refusal. */
  vet?(services: Services, request: SignedRequest<A>): Promise<unknown>;
  /** Runs once the ledger has answered, whatever it said, or an allowance has kept the request from it. */
  tidy?(services: Services, request: SignedRequest<A>): Promise<unknown>;
  /** Without it, the ledger's result is the reply. */
  reply?: ReplyTo<A>;
}

export type Flows = { [A in Action]?: Flow<A> };

/** The compiler asks for a flow wherever an action declares a reply of its own. */
export type NeededFlows = {
  [A in Action as (typeof ACTIONS)[A] extends { reply: object } ? A : never]: { reply: unknown };
};

import type { Role } from '../confidential/blind/charter';
import type { Exchange } from '../support/http-server';
import type { HeldParts } from './held-parts';
import type { Outbox } from './outbox';

/** What one broker does that the others do not. */
export interface Stage {
  parts: Pick<HeldParts<Role>, 'hold' | 'highest' | 'forgetBefore'>;
  outbox?: Outbox;
  startEpoch?(epoch: number): Promise<void>;
  /** `route` is a method and a path. */
  handle(route: string, exchange: Exchange): Promise<object | undefined>;
}

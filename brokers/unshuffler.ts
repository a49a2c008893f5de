/** The second broker. It puts the matcher's bits back in the order of the slots. */
import { PATHS, type Relayed } from '../confidential/blind/messages';
import type { Parts } from '../confidential/blind/parts';
import { unshuffle } from '../confidential/blind/stages';
import { type Exchange, nothingHere } from '../support/http-server';
import { HeldParts } from './held-parts';
import type { Home } from './home';
import { withPosted } from './intake';
import type { Outbox } from './outbox';
import type { Stage } from './stage';
import { type Consumer, takeRelayed } from './stream';

export class Unshuffler implements Stage, Consumer<'unshuffler'> {
  readonly from = 'matcher';
  readonly parts: HeldParts<'unshuffler'>;

  constructor(
    private readonly home: Home,
    readonly outbox: Outbox,
  ) {
    this.parts = new HeldParts(home, 'unshuffler');
  }

  async handle(route: string, { req }: Exchange): Promise<object> {
    if (route !== `POST ${PATHS.stream}`) throw nothingHere();
    await withPosted(req, (posted) => takeRelayed(this.home, this, posted));
    return {};
  }

  requireCapacity(): void {
    this.outbox.requireCapacity();
  }

  start(message: Relayed): void {
    this.outbox.add(message, null);
  }

  store(message: Relayed, { order }: Parts['unshuffler'], file: string): boolean {
    this.outbox.add({ ...message, hits: unshuffle(order, message.hits) }, file);
    return true;
  }
}

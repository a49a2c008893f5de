import { throwIfRefused } from '../../protocol/refusals';
import { accountingFlows } from '../accounting/flows';
import { accountFlows } from '../accounts/flows';
import { adminFlows } from '../admin/flows';
import { checkClaim } from '../assets/claims';
import { vetTopics } from '../assets/read-assets';
import { changeFlows } from '../changes/flows';
import { subscriptionFlows } from '../feed/flows';
import { orderFlow } from '../orders/place-order';
import { publishReply } from '../rights/filed';
import { rightsFlows } from '../rights/flows';
import { sealedFlows } from '../sealed/flows';
import type { Flows, NeededFlows } from './flow';

const flows = {
  ...accountFlows,
  ...accountingFlows,
  ...adminFlows,
  ...changeFlows,
  ...rightsFlows,
  ...subscriptionFlows,
  ...sealedFlows,
  'asset.publish': {
    async vet({ store, reader }, { account, input }) {
      throwIfRefused(await vetTopics(reader, input.topics));
      throwIfRefused(await checkClaim(store, account, input));
    },
    reply: ({ reader }, result) => publishReply(reader, result),
  },
  'order.place': orderFlow,
} satisfies Flows;

export const FLOWS: Flows = flows satisfies NeededFlows;

import { z } from 'zod';
import { PayoutRun } from '../../protocol/accounting';
import { ACTIONS } from '../../protocol/actions';
import { RunFormat, RunPlan, RunSettlementBody } from '../../protocol/http/books';
import { intent } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import { ShortId } from '../../protocol/scalars';
import { ADMINS } from '../auth/caller';
import { ok, route } from '../http/route';
import { perform } from '../requests/perform';
import { runInProgress } from './bank-details';
import { paymentCsv, paymentXml } from './payment-file';
import { planRun, readRun } from './run-plan';

const params = z.object({ id: ShortId });

export const runRoutes = [
  route({
    operationId: 'getPayoutRun',
    method: 'get',
    path: '/v1/payout-runs/current',
    summary: 'The payout run that is open, or else what the next one would pay',
    access: ADMINS,
    reply: RunPlan,
    handle: async ({ services }) => ok(await planRun(services)),
  }),

  route({
    operationId: 'openPayoutRun',
    method: 'post',
    path: '/v1/payout-runs',
    summary: 'Lock the payouts of the current plan, given in its order and with its `basedOn`',
    access: { signs: 'run.open' },
    body: ACTIONS['run.open'].input,
    statuses: { 201: 'Open' },
    reply: PayoutRun,
    handle: (call) => perform(call, intent('run.open', call.body)),
  }),

  route({
    operationId: 'getPaymentFile',
    method: 'get',
    path: '/v1/payout-runs/:id/file',
    summary: "An open run's file for the bank, as pain.001.001.09 or as CSV. It never changes.",
    access: ADMINS,
    params,
    query: z.strictObject({ format: RunFormat.default('xml') }),
    reply: 'application/xml',
    async handle({ services, params: { id }, query: { format }, res }) {
      const run = await runInProgress(services.reader);
      if (run?.id !== id) {
        throw new RefusalError(
          'unknown_payout',
          `The run ${id} is not open, so it has no file to send.`,
        );
      }
      const { plan, payer } = await readRun(services, run);
      const file =
        format === 'xml' ? paymentXml(run, payer, plan.transfers) : paymentCsv(plan.transfers);
      res.attachment(`payouts-${id}.${format}`).set('Cache-Control', 'no-store').send(file);
      return undefined;
    },
  }),

  route({
    operationId: 'settlePayoutRun',
    method: 'post',
    path: '/v1/payout-runs/:id/settle',
    summary: 'Mark a run as paid, or as failed, which makes its payouts pending again',
    access: { signs: 'run.settle' },
    params,
    body: RunSettlementBody,
    reply: PayoutRun,
    handle: (call) =>
      perform(call, intent('run.settle', { run: call.params.id, reference: null, ...call.body })),
  }),
];

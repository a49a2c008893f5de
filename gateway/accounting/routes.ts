import { z } from 'zod';
import { monthOf } from '../../chaincode/trades/monthly-limits';
import { payouts } from '../../chaincode/trades/tables';
import { FEE_ACCOUNT } from '../../protocol/account';
import { Debt, Payout } from '../../protocol/accounting';
import { PricedPayout } from '../../protocol/http/books';
import {
  DebtsQuery,
  PayoutBody,
  PayoutsQuery,
  SettlementBody,
  SpendingQuery,
} from '../../protocol/http/desk-inputs';
import { DebtPage, PayoutPage, Spending } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import { ShortId } from '../../protocol/scalars';
import { hasParts } from '../../protocol/text';
import { ADMINS, maySee, permit } from '../auth/caller';
import { ok, route } from '../http/route';
import { perform } from '../requests/perform';
import { pricing } from './run-plan';
import { spendingOf } from './spending';
import { subjectOf } from './subject';

const params = z.object({ id: ShortId });

export const accountingRoutes = [
  route({
    operationId: 'getSpending',
    method: 'get',
    path: '/v1/spending',
    summary: "What each of the caller's keys has spent in a month, and what its limits leave",
    access: { scope: 'keys' },
    query: SpendingQuery,
    reply: Spending,
    async handle({ services: { reader }, caller, query }) {
      permit(caller, { needs: 'read' });
      const { month = monthOf(new Date().toISOString()) } = query;
      return ok({ month, items: await spendingOf(reader, caller.account.name, month) });
    },
  }),

  route({
    operationId: 'requestPayout',
    method: 'post',
    path: '/v1/payouts',
    summary: 'Ask for coins to be paid out, which puts them on hold. Needs an Idempotency-Key.',
    access: { signs: 'payout.request' },
    body: PayoutBody,
    statuses: { 201: 'Pending, or in a repeat as it now stands' },
    reply: Payout,
    handle(call) {
      if (call.req.get('Idempotency-Key') === undefined) {
        throw new RefusalError(
          'invalid_input',
          'A payout needs an Idempotency-Key header, or a retry could not be told from a second payout.',
        );
      }
      const own = call.caller.account.name;
      const { amount, account = own } = call.body;
      if (account === own) return perform(call, intent('payout.request', { amount }));
      if (account === FEE_ACCOUNT) return perform(call, intent('fees.payout', { amount }));
      throw new RefusalError(
        'invalid_input',
        `Only ${account} can ask for its own coins. An admin may name ${FEE_ACCOUNT}, for the fees.`,
      );
    },
  }),

  route({
    operationId: 'listPayouts',
    method: 'get',
    path: '/v1/payouts',
    summary: "The caller's payouts, or for an admin everybody's, oldest first",
    access: { scope: 'read' },
    query: PayoutsQuery,
    reply: PayoutPage,
    async handle({ services, caller, query: { q = '', ...query } }) {
      const subject = await subjectOf(services, caller, query.account);
      const isEverybody = caller.account.role === 'admin' && query.account === undefined;
      if (isEverybody) permit(caller, { needs: 'admin' });
      const account = isEverybody ? undefined : subject;
      const page = await services.reader.query('trades', 'Payouts', { ...query, account });
      const items = page.items.filter((one) =>
        hasParts(q, [one.id, one.account, one.amount, one.reference]),
      );
      return ok({ ...page, items: items.map(await pricing(services.reader)) });
    },
  }),

  route({
    operationId: 'getPayout',
    method: 'get',
    path: '/v1/payouts/:id',
    summary: 'A payout, for its account or an admin',
    access: { scope: 'read' },
    params,
    reply: PricedPayout,
    async handle({ services: { reader }, caller, params: { id } }) {
      await reader.catchUp('trades');
      const payout = await reader.get(payouts.at(id));
      if (payout && maySee(caller, [payout.account])) {
        return ok((await pricing(reader))(payout));
      }
      throw new RefusalError('unknown_payout', `${caller.account.name} has no payout ${id}.`);
    },
  }),

  route({
    operationId: 'cancelPayout',
    method: 'post',
    path: '/v1/payouts/:id/cancel',
    summary: 'Take a pending payout back',
    access: { signs: 'payout.cancel' },
    params,
    reply: Payout,
    handle: (call) => perform(call, intent('payout.cancel', { payout: call.params.id })),
  }),

  route({
    operationId: 'settlePayout',
    method: 'post',
    path: '/v1/payouts/:id/settle',
    summary: 'Mark a pending payout as paid, or reject it',
    access: { signs: 'payout.settle' },
    params,
    body: SettlementBody,
    reply: Payout,
    handle: (call) =>
      perform(
        call,
        intent('payout.settle', { payout: call.params.id, reference: null, ...call.body }),
      ),
  }),

  route({
    operationId: 'listDebts',
    method: 'get',
    path: '/v1/debts',
    summary: 'Who owes whom for refunds',
    access: ADMINS,
    query: DebtsQuery,
    reply: DebtPage,
    async handle({ services: { reader }, query }) {
      await reader.catchUp('trades');
      return ok(await reader.query('trades', 'Debts', query));
    },
  }),

  route({
    operationId: 'payDebt',
    method: 'post',
    path: '/v1/debts/:id/pay',
    summary:
      'Pay from the fees what the seller owes on this receipt. She then owes the fee account.',
    access: { signs: 'debt.pay' },
    params,
    reply: Debt,
    handle: (call) => perform(call, intent('debt.pay', { receipt: call.params.id })),
  }),
];

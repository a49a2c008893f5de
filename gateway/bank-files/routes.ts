import express, { type Request, type Response } from 'express';
import { BankAnswers, BankReview } from '../../protocol/http/bank-files';
import { LIMITS, MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { getJson, putJson } from '../../store/json-records';
import { unlessDamaged } from '../../store/object-store';
import { everyItem } from '../../support/pages';
import { coinHistoryOf } from '../accounting/totals';
import { listMints } from '../admin/routes';
import { ADMINS } from '../auth/caller';
import { readBody } from '../http/read-body';
import { ok, route } from '../http/route';
import type { Services } from '../services';
import type { Layouts } from './bank-file';
import type { MarketFacts } from './review';

const rawParser = express.raw({ limit: LIMITS.bankFileBytes, type: () => true });

async function fileIn(req: Request, res: Response): Promise<Buffer> {
  await readBody(rawParser, req, res).catch((error: unknown) => {
    if ((error as { status?: number }).status !== 413) throw error;
    const detail = `A bank file is at most ${LIMITS.bankFileBytes / MIB} MiB. Export a shorter period.`;
    throw new RefusalError('too_large', detail);
  });
  return (req.body as Buffer | undefined) ?? Buffer.alloc(0);
}

const layoutsIn = ({ store }: Services): Layouts => ({
  get: (id) => unlessDamaged(getJson(store, `bank-layouts/${id}`)),
  set: (id, layout) => putJson(store, `bank-layouts/${id}`, layout),
});

async function factsOf({ reader, network }: Services): Promise<MarketFacts> {
  const limit = LIMITS.pageItems;
  const facts: MarketFacts = {
    network,
    accounts: [],
    mints: [],
    coinHistory: await coinHistoryOf(reader),
  };
  await reader.catchUp('clients');
  const accounts = everyItem('', (after) => reader.query('clients', 'Accounts', { after, limit }));
  for await (const { name } of accounts) facts.accounts.push(name);
  for await (const mint of everyItem(0, (after) => listMints(reader, { after, limit })))
    facts.mints.push(mint);
  return facts;
}

export const bankFileRoutes = [
  route({
    operationId: 'reviewBankFile',
    method: 'post',
    path: '/v1/bank-files',
    summary: 'Say what a bank statement, as CSV or CAMT.053, would mint',
    description:
      'It mints nothing: send each payment to `/v1/mints` with its `reference` and `payment`. If ' +
      'it has questions, send the file again with the answers, which are then remembered.',
    access: ADMINS,
    takesFile: true,
    query: BankAnswers,
    reply: BankReview,
    async handle({ services, query, req, res }) {
      const bytes = await fileIn(req, res);
      const [{ readBankFile }, { review }] = await Promise.all([
        import('./bank-file.js'),
        import('./review.js'),
      ]);
      const { remembered, ...file } = await readBankFile(bytes, query, layoutsIn(services));
      if ('questions' in file)
        return ok({ ...file, payments: [], passedOver: [], remarks: [], remembered });
      const { statement } = file;
      if (statement.payments.length > LIMITS.bankFilePayments) {
        const detail = `A bank file has at most ${LIMITS.bankFilePayments} payments received. Export a shorter period.`;
        throw new RefusalError('too_large', detail);
      }
      const { passedOver, remarks } = statement;
      const payments = review(statement, await factsOf(services));
      return ok({ questions: [], payments, passedOver, remarks, remembered });
    },
  }),
];

import { pipeline } from 'node:stream/promises';
import { Balances, Report, StatementLine } from '../../protocol/http/books';
import { BalancesQuery, ReportQuery, StatementQuery } from '../../protocol/http/desk-inputs';
import { type Page, StatementPage } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { ADMINS } from '../auth/caller';
import { ok, route } from '../http/route';
import { csvHeader, csvRows } from './csv';
import { reportOn } from './report';
import { statementLines } from './statement-lines';
import { subjectOf } from './subject';
import { balancesOf } from './totals';

const COLUMNS = StatementLine.keyof().options;

export const statementRoutes = [
  route({
    operationId: 'getStatement',
    method: 'get',
    path: '/v1/statement',
    summary: 'Every change of a balance, oldest first, as JSON or as CSV',
    description:
      'Keep the cursor, and pass it with the same period to get each later row once, even one ' +
      "with an earlier date. A seller's JSON is 503 while the ledger takes no writes. The CSV " +
      'is UTF-8 with a byte-order mark, and text that a spreadsheet would run gets a leading ' +
      'apostrophe. Its last column is the balance after each row, unless `after` is given.',
    access: { scope: 'read' },
    query: StatementQuery,
    reply: StatementPage,
    async handle({ services, caller, query: { format, ...asked }, req, res }) {
      const query = { ...asked, account: await subjectOf(services, caller, asked.account) };
      res.vary('Accept');
      const isCsv = (format ?? req.accepts('json', 'csv')) === 'csv';
      // A whole CSV hands out no cursor, so it need not wait for the ledger to post its last rows.
      const posted = !isCsv || query.after !== undefined;
      if (posted) await services.inboxes.postRows(query.account);
      const read = async (more: object): Promise<Page<StatementLine>> => {
        const page = await services.reader.query('trades', 'Statement', {
          ...query,
          posted,
          ...more,
        });
        return { ...page, items: await statementLines(services.reader, query.account, page.items) };
      };
      if (!isCsv) return ok(await read({}));

      const { account, from, after: start } = query;
      let balance =
        from === undefined
          ? 0
          : (await balancesOf(services.reader, account, { from })).opening.coins;
      res.attachment('statement.csv').flushHeaders();
      await pipeline(async function* () {
        yield csvHeader([...COLUMNS, 'balance']);
        for (let [after, more] = [start, true]; more;) {
          const page = await read({ after, limit: LIMITS.pageItems });
          yield csvRows(
            page.items.map((line) => [
              ...COLUMNS.map((column) =>
                column === 'money' ? { decimal: line.money } : line[column],
              ),
              start === undefined ? (balance += line.net) : null,
            ]),
          );
          ({ cursor: after, more } = page);
        }
      }, res);
      return undefined;
    },
  }),

  route({
    operationId: 'getBalances',
    method: 'get',
    path: '/v1/statement/balances',
    summary: "A statement's opening and closing balances",
    access: { scope: 'read' },
    query: BalancesQuery,
    reply: Balances,
    async handle({ services, caller, query: { account, ...period } }) {
      return ok(
        await balancesOf(services.reader, await subjectOf(services, caller, account), period),
      );
    },
  }),

  route({
    operationId: 'getReport',
    method: 'get',
    path: '/v1/report',
    summary: "The market's money in a period: in, out, sales, fees, refunds and coins outstanding",
    access: ADMINS,
    query: ReportQuery,
    reply: Report,
    handle: async ({ services, query }) => ok(await reportOn(services.reader, query)),
  }),
];

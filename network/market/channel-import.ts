import { isDeepStrictEqual } from 'node:util';
import { IMPORT_PAGE_ROWS, type ImportCall } from '../../chaincode/runtime/import';
import { readAll } from '../../chaincode/runtime/peer-calls';
import { justAfter } from '../../chaincode/runtime/table';
import { type OriginRecord, pipelineTables } from '../../chaincode/runtime/tables';
import type { Channel } from '../../protocol/channels';
import { LIMITS } from '../../protocol/limits';
import { SetupError } from '../../protocol/setup-error';
import type { LedgerFile } from '../embedded/ledger-file';
import type { Ledger } from '../ledger';
import { MarketReader } from './reader';
import { submitRepeatable } from './submit-repeatable';

type Row = [key: string, json: string];

/** The move of one channel's state from an embedded ledger that is at rest to another ledger. */
export class ChannelImport {
  private constructor(
    readonly channel: Channel,
    private readonly from: LedgerFile,
    private readonly operator: Ledger,
    private origin: OriginRecord,
    public hasBegun: boolean,
    public isOpen: boolean,
  ) {}

  /** Finds how far an earlier run came. @throws SetupError if the target holds something else. */
  static async resume(
    channel: Channel,
    from: LedgerFile,
    operator: Ledger,
  ): Promise<ChannelImport> {
    const tables = pipelineTables[channel];
    const market = from.get(tables.market.at());
    if (!market) throw new SetupError('This data folder holds no market.');
    if (market.upgrading) {
      throw new SetupError(
        'The upgrade of this market was cut off. Run `serve` on it once to finish that, and stop it again.',
      );
    }
    const source = { network: market.network, format: market.format, ...from.lastBlock(channel) };

    await operator.catchUp(channel);
    const [opened, origin] = await new MarketReader(operator).read([
      tables.market.at(),
      tables.origin.at(),
    ]);
    if (opened && !isDeepStrictEqual(origin?.source, source)) {
      throw new SetupError(
        `This network already holds the market ${opened.network}. Start a new one with \`network up --no-init\`.`,
      );
    }
    if (origin && !isDeepStrictEqual(origin.source, source)) {
      throw new SetupError(
        'This network has begun to import another market, or this one as it was earlier. Start a new one with `network up --no-init`.',
      );
    }
    const reached = origin ?? { source, rows: 0, lastKey: '' };
    return new ChannelImport(
      channel,
      from,
      operator,
      reached,
      origin !== undefined,
      opened !== undefined,
    );
  }

  get rows(): number {
    return this.origin.rows;
  }

  async begin(): Promise<void> {
    if (!this.hasBegun) await this.send({ rows: [] });
    this.hasBegun = true;
  }

  async copy(onPage: () => void): Promise<void> {
    for (;;) {
      const [page] = this.pages(this.origin.lastKey);
      if (!page) return;
      await this.send({ rows: page.map(([key, json]) => [key, JSON.parse(json)]) });
      onPage();
    }
  }

  /** Reads every row back. @throws SetupError at the first that differs. */
  async compare(): Promise<void> {
    const { channel, operator } = this;
    let count = 0;
    for (const page of this.pages('')) {
      const keys = page.map(([key]) => key);
      const found = await readAll(keys, (rest) => operator.evaluate(channel, 'Read', [rest]));
      const wrong = page.find(
        ([, json], index) => !isDeepStrictEqual(found[index], JSON.parse(json)),
      );
      if (wrong) throw differs(`${wrong[0]} on ${channel}`);
      count += page.length;
    }
    if (count !== this.rows) throw differs(`the number of rows on ${channel}`);
  }

  async open(open: NonNullable<ImportCall['open']>): Promise<void> {
    const market = pipelineTables[this.channel].market.at();
    try {
      await this.send({ rows: [], open });
    } catch (error) {
      // An attempt whose answer was lost has made the next one fail.
      if (!(await new MarketReader(this.operator).find(market))) throw error;
    }
    this.isOpen = true;
  }

  private *pages(after: string): Generator<Row[]> {
    const { market } = pipelineTables[this.channel];
    let page: Row[] = [];
    let bytes = 0;
    for (const row of this.from.rows(this.channel, { start: justAfter(after) })) {
      if (row[0] === market.at().key) continue;
      const size = Buffer.byteLength(row.join());
      if (page.length === IMPORT_PAGE_ROWS || bytes + size > LIMITS.batchBytes) {
        yield page;
        [page, bytes] = [[], 0];
      }
      page.push(row);
      bytes += size;
    }
    if (page.length > 0) yield page;
  }

  /** Sending it twice is safe: the chaincode takes a page only at the place that it names. */
  private async send(part: Pick<ImportCall, 'rows' | 'open'>): Promise<void> {
    const call: ImportCall = { source: this.origin.source, after: this.rows, ...part };
    const argument = JSON.stringify(call);
    const reached = await submitRepeatable(this.operator, this.channel, 'Import', argument);
    this.origin = JSON.parse(reached) as OriginRecord;
  }
}

function differs(what: string): SetupError {
  return new SetupError(`The two ledgers differ in ${what}, so the market was not opened.`);
}

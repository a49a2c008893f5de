import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Count, Sha256, ShortId, Version } from '../../protocol/scalars';
import { Genesis } from './init';
import { byteOrder, type State } from './state';
import { firstPart, type Table } from './table';
import { OLDEST_FORMAT, type OriginRecord, pipelineTables, STATE_FORMAT } from './tables';

export const IMPORT_PAGE_ROWS = 1000;

/** One channel of another ledger, as it stood after its last block. */
const Source = z.strictObject({ network: ShortId, format: Version, block: Count, hash: Sha256 });

/** The argument of `Import`: the next page of state or, at last, what opens the market. */
export const ImportCall = z.strictObject({
  source: Source,
  /** How many rows have been imported before this call. */
  after: Count,
  rows: z.array(z.tuple([z.string().min(1), z.unknown()])).max(IMPORT_PAGE_ROWS),
  open: Genesis.pick({ names: true, submitters: true }).optional(),
});
export type ImportCall = z.infer<typeof ImportCall>;

/**
 * Writes a page, unless the import has moved on, and says how far it has come. Keys only ascend, so
 * no row is written twice, and the count shows that the channel holds nothing else.
 */
export async function importPage(
  state: State,
  tables: ReadonlyMap<string, Table<unknown>>,
  { source, after, rows, open }: ImportCall,
): Promise<OriginRecord> {
  const own = pipelineTables[state.channel];
  if (await state.get(own.market.at())) throw new Error('This market is open, so Import has ended');
  if (source.format < OLDEST_FORMAT || source.format > STATE_FORMAT) {
    throw new Error(
      `This chaincode imports formats ${OLDEST_FORMAT} to ${STATE_FORMAT}, not ${source.format}`,
    );
  }
  const origin = (await state.get(own.origin.at())) ?? { source, rows: 0, lastKey: '' };
  if (!isDeepStrictEqual(origin.source, source)) {
    throw new Error('This channel has begun to import another ledger, or an earlier state of it');
  }
  if (after !== origin.rows) return origin;

  let { lastKey } = origin;
  for (const [key, value] of rows) {
    const table = tables.get(firstPart(key));
    if (!table || table === own.market || table === own.origin || value === null) {
      throw new Error(`${state.channel} cannot import ${key}`);
    }
    if (byteOrder(key, lastKey) <= 0) throw new Error(`${key} is out of order`);
    // It comes as it was stored.
    state.put({ table: { ...table, packing: undefined }, key }, value);
    lastKey = key;
  }
  const reached = { source, rows: origin.rows + rows.length, lastKey };
  state.put(own.origin.at(), reached);
  // The market opens in the format of its rows. `Upgrade` takes an older one from there.
  const { format, network } = source;
  if (open) state.put(own.market.at(), { format, network, ...open });
  return reached;
}

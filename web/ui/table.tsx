import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Load, Paged } from '../api/cache';
import { Loaded } from './states';

export interface Column<T> {
  title: string;
  cell: (row: T) => ComponentChildren;
  /** `number` and `actions` stand at the right. The title of `actions` is for screen readers. */
  kind?: 'number' | 'actions';
}

interface TableProps<T> {
  label: string;
  columns: Column<T>[];
  keyOf: (row: T) => string;
}

/** On a phone, each row becomes a card. */
export function Table<T>({ label, columns, rows, keyOf }: TableProps<T> & { rows: T[] }): VNode {
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ title, kind }) => (
            <th key={title} scope="col" class={kind}>
              <span class={kind === 'actions' ? 'unseen' : ''}>{title}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ title, cell, kind }) => (
              <td key={title} class={kind} data-title={title}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

const ROWS_AT_ONCE = 100;

export function PagedTable<T>({
  of,
  empty,
  ...table
}: TableProps<T> & { of: Load<T[]> & Partial<Paged<T>>; empty: VNode }): VNode {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const { data: all = [], more } = of;
  const showMore = (): void => {
    if (all.length <= shown) more?.run();
    setShown(shown + ROWS_AT_ONCE);
  };
  return (
    <Loaded of={of}>
      {(rows) => (
        <>
          {rows.length === 0 ? empty : <Table {...table} rows={rows.slice(0, shown)} />}
          {(more !== undefined || rows.length > shown) && (
            <button type="button" class="more" aria-busy={more?.isBusy} onClick={showMore}>
              Show more
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

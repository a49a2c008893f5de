import type { ComponentChildren, VNode } from 'preact';
import type { Paged } from '../api/hooks';
import { Loaded, Problem } from './states';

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

export function PagedTable<T>({
  of,
  empty,
  ...table
}: TableProps<T> & { of: Paged<T>; empty: VNode }): VNode {
  const { more } = of;
  return (
    <Loaded of={of}>
      {(rows) => (
        <>
          {rows.length === 0 ? empty : <Table {...table} rows={rows} />}
          <Problem error={more?.error} />
          {more && (
            <button type="button" class="more" aria-busy={more.isBusy} onClick={() => more.run()}>
              Show more
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type Column, Table } from '../ui/table';

const STEP = 100;

interface Props<T> {
  label: string;
  /** Oldest first, as the API gives them. */
  rows: T[];
  columns: Column<T>[];
}

export function NewestFirst<T extends { id: string }>({ rows, ...table }: Props<T>): VNode {
  const [shown, setShown] = useState(STEP);
  return (
    <>
      <Table {...table} rows={rows.slice(-shown).reverse()} keyOf={({ id }) => id} />
      {rows.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + STEP)}>
          Show earlier
        </button>
      )}
    </>
  );
}

import type { ComponentChildren, VNode } from 'preact';
import { MonthPicker, useMonth } from '../ui/month';
import { View } from '../ui/view';

/** A view of one month that prints without the page around it. */
export function MonthDocument({
  name,
  children,
}: {
  name: string;
  children: ComponentChildren;
}): VNode {
  const actions = (
    <>
      <MonthPicker />
      <button type="button" class="primary" onClick={() => print()}>
        Print
      </button>
    </>
  );
  return (
    <View title={`${name} for ${useMonth().name}`} class="books-paper" actions={actions}>
      {children}
    </View>
  );
}

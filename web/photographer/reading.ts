import { signal } from '@preact/signals';

/** How the gateway is to treat the files that she uploads. */
export interface Reading {
  gps: 'remove' | 'keep';
  /** Empty until she names one. */
  encoding: string;
}

const STORED_ENCODING = 'hyperpubsub encoding';

/** The encoding is named once. Keeping positions lasts only until the page is left. */
export const reading = signal<Reading>({
  gps: 'remove',
  encoding: localStorage.getItem(STORED_ENCODING) ?? '',
});

export function setReading(choice: Partial<Reading>): void {
  reading.value = { ...reading.value, ...choice };
  localStorage.setItem(STORED_ENCODING, reading.value.encoding);
}

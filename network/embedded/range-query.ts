import type { Context } from '../../chaincode/runtime/contract-api';
import { keyBytes, type KeyRange } from './keys';
import type { Simulation } from './simulation';
import type { Entry } from './state-table';

type RangeQuery = ReturnType<Context['stub']['getStateByRange']>;
type PageQuery = ReturnType<Context['stub']['getStateByRangeWithPagination']>;
type StateIterator = Awaited<RangeQuery>;
type Step = Awaited<ReturnType<StateIterator['next']>>;

/** Runs a stub call at once, and gives its result or its error as a promise. */
export function asPromise<T>(call: () => T): Promise<T> {
  return new Promise((resolve) => resolve(call()));
}

export function rangeQuery(simulation: Simulation, range: () => KeyRange): RangeQuery {
  const iterator = asPromise(() => iterate(simulation.scan(range())));
  return iterable(iterator, (resolved) => resolved);
}

export function pageQuery(
  simulation: Simulation,
  range: () => KeyRange,
  pageSize: number,
  bookmark = '',
): PageQuery {
  const response = asPromise(() => {
    const { start, end } = range();
    // A peer takes this for an ordinary range read.
    if (!pageSize && !bookmark) {
      const iterator = iterate(simulation.scan({ start, end }));
      return { iterator, metadata: { bookmark: '', fetchedRecordsCount: 0 } };
    }
    // A peer does not check that the bookmark lies in the range.
    const page = simulation.page({ start: bookmark ? keyBytes(bookmark) : start, end }, pageSize);
    return {
      iterator: iterate([page.entries].values()),
      metadata: { bookmark: page.bookmark, fetchedRecordsCount: page.entries.length },
    };
  });
  return iterable(response, ({ iterator }) => iterator);
}

/** The first message comes with the query's answer, and each later one when it is needed. */
function iterate(messages: Iterator<Entry[], unknown>): StateIterator {
  const receive = (): Iterator<Entry, undefined> => {
    const message = messages.next();
    return (message.done ? [] : message.value).values();
  };
  let received = receive();

  const next = (): Step => {
    const entry = received.next().value ?? (received = receive()).next().value;
    // The shim's types promise a value at the end and a namespace; it gives neither.
    if (!entry) return { done: true } as Step;
    const [key, value]: [Buffer, Uint8Array] = entry;
    return { done: false, value: { key: key.toString(), value } as Step['value'] };
  };
  return {
    next: () => asPromise(next),
    close: () => asPromise(() => void messages.return?.()),
  };
}

/** The shim's queries can be awaited for an iterator, or used directly in `for await`. */
function iterable<T>(
  response: Promise<T>,
  iteratorOf: (resolved: T) => StateIterator,
): Promise<T> & AsyncIterable<Step['value']> {
  return Object.assign(response, {
    [Symbol.asyncIterator]: (): AsyncIterator<Step['value']> => ({
      next: async () => iteratorOf(await response).next(),
      return: async () => {
        await iteratorOf(await response).close();
        return { done: true, value: undefined };
      },
    }),
  });
}

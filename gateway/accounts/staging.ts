import { shortId } from '../../protocol/hashing';
import { getJson, putJson } from '../../store/json-records';
import { type Records, unlessDamaged } from '../../store/object-store';
import { KeyedMutex } from '../../support/keyed-mutex';

export const MAX_STAGED = 8;

/** A JSON record, and the name that it will have. */
type Staged = [name: string, text: string];

const mutex = new KeyedMutex();

const recordName = (account: string): string => `staged/${shortId('account', account)}`;

async function readStaged(store: Records, account: string): Promise<Staged[]> {
  const record = await unlessDamaged(getJson<{ staged: Staged[] }>(store, recordName(account)));
  return record?.staged ?? [];
}

/**
 * Takes an account's profiles, bank details and login keys, for which a signed request may never come. They share
 * one record, where the newest displace the oldest, so staging cannot fill the store.
 */
export function stagingArea(store: Records, account: string): Pick<Records, 'putRecord'> {
  return {
    putRecord: (name, value) =>
      mutex.run(account, async () => {
        const staged = [
          ...(await readStaged(store, account)),
          [name, Buffer.from(value).toString()],
        ];
        await putJson(store, recordName(account), { staged: staged.slice(-MAX_STAGED) });
      }),
  };
}

/** Gives what was staged under this hash or key id a record of its own, if it is still there. */
export function adoptStaged(store: Records, account: string, id: string): Promise<void> {
  return mutex.run(account, async () => {
    const staged = await readStaged(store, account);
    const found = staged.find(([name]) => name.endsWith(`/${id}`));
    if (!found) return;
    await store.putRecord(found[0], Buffer.from(found[1]));
    await putJson(store, recordName(account), { staged: staged.filter((each) => each !== found) });
  });
}

/** Erases what was staged in this folder, and never used. */
export function dropStaged(store: Records, account: string, folder: string): Promise<void> {
  return mutex.run(account, async () => {
    const all = await readStaged(store, account);
    const staged = all.filter(([name]) => !name.startsWith(folder));
    if (staged.length < all.length) await putJson(store, recordName(account), { staged });
  });
}

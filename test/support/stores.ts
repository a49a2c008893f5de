import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pino } from 'pino';
import { openStores, type Stores, type StoreTiming } from '../../store';
import { blobKey } from '../../store/names';
import { folderPlace, type Place } from './store-places';
import { sha256Of, writeLocalFile } from './store-suite';

export const QUICK: StoreTiming = { silenceMs: 2000, watchMs: 25 };

/** Looks once at the start and never again, so only requests can notice a change. */
export const UNWATCHED: StoreTiming = { ...QUICK, watchMs: 3_600_000 };

export const statuses = (store: Stores) =>
  store
    .health()
    .map(({ status }) => status)
    .join();

export const readHash = async (store: Stores, sha256: string) =>
  sha256Of(await buffer((await store.openBlob(sha256))!.stream));

export async function holds(place: Place, sha256: string): Promise<boolean> {
  const content = await place.read(blobKey(sha256));
  return content !== undefined && sha256Of(content) === sha256;
}

/** Gives each test a scratch folder, and closes the stores that it opened. */
export function useStores() {
  let dir: string;
  let opened: Stores[];
  let logged: string;

  beforeEach(() => {
    dir = mkdtempSync(join(tmpdir(), 'hps-stores-'));
    opened = [];
    logged = '';
  });
  afterEach(async () => {
    await Promise.all(opened.map((store) => store.close()));
    rmSync(dir, { recursive: true });
  });

  async function open(places: Pick<Place, 'location'>[], timing = QUICK, keyFile?: string) {
    const log = pino({}, { write: (line) => (logged += line) });
    const [primary, backup] = places.map((place) => place.location);
    const store = await openStores({ primary: primary!, backup, keyFile, log, timing });
    opened.push(store);
    return store;
  }

  async function put(store: Stores, bytes = 300_000) {
    const file = await writeLocalFile(dir, randomBytes(bytes));
    await store.putBlob(file);
    return file.sha256;
  }

  return { open, put, dir: () => dir, folder: () => folderPlace(dir), logged: () => logged };
}

/** One store, with no backup and no log. */
export function openStore(location: string): Promise<Stores> {
  return openStores({ primary: location, log: pino({ enabled: false }) });
}

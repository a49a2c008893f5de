import { batch, type Signal, signal } from '@preact/signals';
import pLimit from 'p-limit';
import { type FiledAsset } from '../../protocol/actions';
import type { Asset, AssetKind, AssetText } from '../../protocol/asset';
import type { GpsChoice } from '../../protocol/http/inputs';
import type { Upload } from '../../protocol/http/replies';
import { orAsFile } from '../../protocol/refusals';
import { get } from '../api/read';
import { hasLapsed, messageOf, Refusal } from '../api/refusal';
import { create } from '../api/write';
import { type Reading, reading, setReading } from './reading';
import { sendFile } from './send-file';
import {
  byPath,
  type Dropped,
  isSidecar,
  type Sidecars,
  sidecarsOf,
  spareSidecars,
  withSidecars,
} from './sidecars';
import { haveSameTopics, repricedLicences, type Terms } from './terms';

const WIDTH_PX = 288;

/**
 * A small copy of a picture, or `undefined` if this browser cannot decode it. An `img` of the file
 * itself would keep about 100 MB for each 24-megapixel photo on show.
 */
async function makeThumbnail(file: File): Promise<Blob | undefined> {
  let bitmap: ImageBitmap | undefined;
  try {
    bitmap = await createImageBitmap(file, { resizeWidth: WIDTH_PX, resizeQuality: 'medium' });
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
    canvas.getContext('2d')?.drawImage(bitmap, 0, 0);
    return await canvas.convertToBlob({ type: 'image/webp' });
  } catch {
    return undefined;
  } finally {
    bitmap?.close();
  }
}

/** A browser allows a gateway six connections, and live feeds and other views need some. */
const sendSemaphore = pLimit(2);
const publishSemaphore = pLimit(2);
/** Decoding takes four bytes a pixel, so it is done for one picture at a time. */
const drawMutex = pLimit(1);
const DRAWN_PIXELS = 110e6;
/** A JPEG up to this size is drawn before the gateway has counted its pixels. */
const DRAWN_UNSEEN_BYTES = 30e6;

export type Stage =
  | { is: 'waiting' | 'sending' }
  | {
      is: 'refused';
      error: string;
      canBeFile: boolean;
      canRetry: boolean;
      needsGpsChoice: boolean;
      isSigned: boolean;
    }
  | { is: 'ready'; upload: Upload; error?: string }
  | { is: 'publishing'; upload: Upload }
  | { is: 'published' | 'held'; upload: Upload; asset: FiledAsset }
  | { is: 'known'; asset: FiledAsset }
  | { is: 'duplicate'; of: Item };

export interface Item extends Dropped {
  id: number;
  kind: AssetKind;
  /** Her choice for this file alone, after a refusal. */
  gps?: GpsChoice;
  sha256?: string;
  /** The sidecars whose text it has been given. */
  usedSidecars: Dropped[];
  stage: Signal<Stage>;
  sentFraction: Signal<number>;
  /** What she has typed, which wins over the file and its sidecars. */
  typed: Signal<Partial<AssetText>>;
  thumbnailUrl: Signal<string | undefined>;
  removal: AbortController;
}

/** It lives outside any view, so that the work goes on while others are looked at. */
export const queue = signal<Item[]>([]);
let lastId = 0;

/** Those that were added, whether or not their pictures have been. */
export const sidecars = signal<Sidecars>(new Map());

export const isAt = (item: Item, ...stages: Stage['is'][]): boolean =>
  stages.includes(item.stage.value.is);

export const isFinished = (item: Item): boolean =>
  isAt(item, 'published', 'held', 'known', 'duplicate');

export function canRetry({ stage: { value: stage } }: Item): boolean {
  return stage.is === 'refused' ? stage.canRetry : stage.is === 'ready' && Boolean(stage.error);
}

function warnOfLoss(event: Event): void {
  if (!queue.value.every(isFinished)) event.preventDefault();
}

export function addFiles(files: Dropped[]): void {
  const added = byPath(files.filter(isSidecar));
  sidecars.value = new Map([...sidecars.value, ...added]);
  for (const item of queue.value) if (sidecarsOf(item, added).length > 0) sendAnew(item);

  const items = files
    .filter((one) => !isSidecar(one))
    .map((dropped): Item => ({
      ...dropped,
      id: ++lastId,
      kind: 'photo',
      usedSidecars: [],
      stage: signal<Stage>({ is: 'waiting' }),
      sentFraction: signal(0),
      typed: signal({}),
      thumbnailUrl: signal<string | undefined>(undefined),
      removal: new AbortController(),
    }));
  queue.value = [...queue.value, ...items];
  addEventListener('beforeunload', warnOfLoss);
  for (const item of items) {
    if (item.file.type === 'image/jpeg' && item.file.size <= DRAWN_UNSEEN_BYTES) draw(item);
    send(item);
  }
}

export function remove(items: Item[]): void {
  for (const { removal, thumbnailUrl } of items) {
    removal.abort();
    if (thumbnailUrl.value) URL.revokeObjectURL(thumbnailUrl.value);
  }
  queue.value = queue.value.filter(({ removal }) => !removal.signal.aborted);
  // A copy was left out only because the other was to be published.
  for (const item of queue.value) {
    const stage = item.stage.value;
    if (stage.is === 'duplicate' && items.includes(stage.of) && !isFinished(stage.of))
      sendAnew(item);
  }
  // A later picture of the same name must not get their text.
  const kept = [
    ...spareSidecars(items, sidecars.value),
    ...queue.value.flatMap((item) => sidecarsOf(item, sidecars.value)),
  ];
  sidecars.value = byPath(kept);
  if (queue.value.length === 0) removeEventListener('beforeunload', warnOfLoss);
}

function draw(item: Item): void {
  void drawMutex(async () => {
    const isWanted = (): boolean => !item.removal.signal.aborted && !item.thumbnailUrl.value;
    const small = isWanted() && (await makeThumbnail(item.file));
    if (small && isWanted()) item.thumbnailUrl.value = URL.createObjectURL(small);
  });
}

/** Stores a file that is new or was refused, and reads its text. Nothing is published yet. */
export function send(item: Item, kind = item.kind): void {
  if (!isAt(item, 'waiting', 'refused')) return;
  item.kind = kind;
  item.stage.value = { is: 'waiting' };
  void sendSemaphore(async () => {
    if (item.removal.signal.aborted || !isAt(item, 'waiting')) return;
    item.sentFraction.value = 0;
    item.stage.value = { is: 'sending' };
    item.stage.value = await store(item).catch(refused);
  });
}

export function sendWithGps(item: Item, gps: GpsChoice): void {
  item.gps = gps;
  send(item);
}

/** What is not yet published is sent again, so that it follows the new choice. */
export function chooseReading(choice: Partial<Reading>): void {
  setReading(choice);
  for (const item of queue.value) sendAnew(item);
}

function sendAnew(item: Item): void {
  if (!isAt(item, 'ready', 'refused', 'duplicate')) return;
  item.sha256 = undefined;
  item.stage.value = { is: 'waiting' };
  send(item);
}

async function store(item: Item): Promise<Stage> {
  const chosen = reading.value;
  const upload = await sendFile(item.file, {
    folder: item.path,
    fields: { kind: item.kind, gps: item.gps ?? chosen.gps, encoding: chosen.encoding },
    onProgress: (fraction) => (item.sentFraction.value = fraction),
    signal: item.removal.signal,
  });
  if (chosen !== reading.value) return store(item);
  const { sha256, width, height } = upload.file;
  if (width && height && width * height <= DRAWN_PIXELS) draw(item);
  // Only a courtesy: publishing finds the same, so a failure here is no reason to send it again.
  const asset = await get<Asset>(`/v1/files/${sha256}`).catch(() => undefined);
  if (asset) return { is: 'known', asset };
  const own = sidecarsOf(item, sidecars.value);
  const described = await withSidecars(upload, own);
  const duplicate = queue.value.find((other) => other.sha256 === sha256);
  if (duplicate) return { is: 'duplicate', of: duplicate };
  item.sha256 = sha256;
  item.usedSidecars = own;
  return { is: 'ready', upload: described };
}

function refused(cause: unknown): Stage {
  const problem = cause instanceof Refusal ? cause.problem : undefined;
  const fault = problem?.photoFault;
  const isPassing = !problem || problem.status >= 500 || problem.status === 429 || hasLapsed.peek();
  return {
    is: 'refused',
    error:
      typeof fault === 'string'
        ? orAsFile(fault, 'as a plain file, with no preview')
        : messageOf(cause),
    canBeFile: fault !== undefined,
    needsGpsChoice: problem?.code === 'gps_choice_required',
    isSigned: problem?.credentials !== undefined,
    canRetry: isPassing || problem.code === 'upload_incomplete',
  };
}

/** Publishes those of the items that are ready. */
export function publish(items: Item[], terms: Terms & { event?: string }): void {
  batch(() => {
    for (const item of items) {
      const stage = item.stage.value;
      if (stage.is !== 'ready') continue;
      const { upload } = stage;
      item.stage.value = { is: 'publishing', upload };
      void publishSemaphore(async () => {
        item.stage.value = await offer(stage, textOf(item, upload), terms);
      });
    }
  });
}

/** All the text that publishing it would make permanent. */
export function textOf({ typed }: Item, upload: Upload): AssetText {
  return { ...upload.text, ...typed.value };
}

async function offer(
  { upload, error }: Stage & { is: 'ready' },
  text: AssetText,
  terms: Terms,
): Promise<Stage> {
  const { file, fileName } = upload;
  const caption = text.caption?.trim() ?? '';
  try {
    const body = { file, fileName, ...text, caption: caption || null, ...terms };
    const { body: asset, isNew } = await create<FiledAsset>('/v1/assets', body);
    if (asset.status === 'held') return { is: 'held', upload, asset };
    // An earlier try may have published it and lost its answer.
    const isOwn =
      error !== undefined &&
      asset.caption === body.caption &&
      haveSameTopics(asset, terms) &&
      repricedLicences(asset, terms).length === 0;
    return isNew || isOwn ? { is: 'published', upload, asset } : { is: 'known', asset };
  } catch (cause) {
    return { is: 'ready', upload, error: messageOf(cause) };
  }
}

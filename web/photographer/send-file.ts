import type { Upload } from '../../protocol/http/replies';
import { KIB, LIMITS, MIB } from '../../protocol/limits';
import { TUS_BYTES, TUS_PATH, TUS_VERSION, tusMetadata } from '../../protocol/tus';
import { Refusal, refusalFrom } from '../api/refusal';
import { newIdempotencyKey, pause } from '../api/write';

/** A large file may take any time, so only silence ends the wait. Its inspection is silent. */
const SILENCE_MS = 180_000;
/** After each try that brought nothing more to the gateway. */
const RETRY_PAUSES_MS = [300, 1500];

/** What the link has carried since it last dropped. */
let steadyBytes = 0;

/**
 * When a connection drops, a browser sends that request again by itself, and in vain. Chunks are
 * therefore a small share of what the link has lately managed, and on a good link soon whole files.
 */
const chunkBytes = (): number => Math.max(64 * KIB, Math.floor(steadyBytes / 8));

interface Sending {
  /** Tells it from another file of the same name, size and date. */
  folder?: string;
  fields: Record<string, string | null | undefined>;
  onProgress: (fraction: number) => void;
  signal?: AbortSignal;
}

interface Exchange {
  headers?: Record<string, string>;
  body?: Blob;
  onSent?: (bytes: number) => void;
  signal: AbortSignal | undefined;
}

/**
 * Stores a file by tus, and resumes for as long as the tries bring more. Its key outlives a reload,
 * so adding the same file again resumes it too. @throws Refusal
 */
export async function sendFile(
  file: File,
  { folder = '', fields, onProgress, signal }: Sending,
): Promise<Upload> {
  const { name: filename, size, lastModified } = file;
  if (size > LIMITS.uploadBytes) {
    throw new Refusal('too_large', `A file may take at most ${LIMITS.uploadBytes / MIB} MiB.`);
  }
  const metadata = tusMetadata({ ...fields, filename });
  const identity = `upload ${folder} ${size} ${lastModified} ${metadata}`;
  const earlierKey = sessionStorage.getItem(identity);
  const key = earlierKey ?? newIdempotencyKey();
  const path = `${TUS_PATH}/${key}`;
  sessionStorage.setItem(identity, key);

  async function arrivedBytes(): Promise<number> {
    const reply = await exchange('HEAD', path, { signal });
    if (reply.status === 429 || reply.status >= 500) throw cutOff();
    return Number(reply.getResponseHeader('Upload-Offset'));
  }

  /** Gives the upload if this was all of it. */
  async function sendChunk(offset: number, end: number): Promise<Upload | null> {
    const body = file.slice(offset, end, TUS_BYTES);
    const chunk = { body, onSent: (bytes: number) => onProgress((offset + bytes) / size), signal };
    const label = { 'Upload-Key': key, 'Upload-Length': String(size), 'Upload-Metadata': metadata };
    const reply = await (offset === 0
      ? exchange('POST', TUS_PATH, { ...chunk, headers: label })
      : exchange('PATCH', path, { ...chunk, headers: { 'Upload-Offset': String(offset) } }));
    if (reply.status >= 300) throw refusalFrom(reply.response);
    steadyBytes += body.size;
    return reply.response as Upload | null;
  }

  async function sendFrom(start: number, isInOne: boolean): Promise<Upload> {
    // An empty file is sent too, for the gateway to refuse.
    for (let offset = start; offset < Math.max(size, 1);) {
      const end = offset + (isInOne ? Infinity : chunkBytes());
      const upload = await sendChunk(offset, Math.min(end, size));
      if (upload) return upload;
      offset = end;
    }
    const reply = await exchange('POST', path, { signal });
    if (reply.status < 300 && reply.response) return reply.response as Upload;
    throw refusalFrom(reply.response);
  }

  for (let furthest = 0, fruitless = 0, asks = earlierKey !== null, isInOne = false; ;) {
    try {
      const offset = asks ? await arrivedBytes() : 0;
      if (offset > furthest) [furthest, fruitless] = [offset, 0];
      const upload = await sendFrom(offset, isInOne);
      sessionStorage.removeItem(identity);
      return upload;
    } catch (error) {
      const code = error instanceof Refusal ? error.code : '';
      const pauseMs = RETRY_PAUSES_MS[fruitless++];
      const mayResume = ['unreachable', 'not_found', 'wrong_offset', 'too_slow'].includes(code);
      if (mayResume) steadyBytes = 0;
      if (!mayResume || pauseMs === undefined || signal?.aborted) {
        if (!mayResume && code !== 'unavailable') sessionStorage.removeItem(identity);
        throw error;
      }
      // Behind a load balancer the part may be at another gateway, so the next try sends it all.
      isInOne ||= code === 'not_found';
      asks = code !== 'not_found';
      await pause(pauseMs);
    }
  }
}

/** The browser reads the body from disk as it goes. `fetch` cannot report progress. */
function exchange(
  method: string,
  path: string,
  { headers = {}, body, onSent, signal }: Exchange,
): Promise<XMLHttpRequest> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw cutOff();
    const request = new XMLHttpRequest();
    const giveUp = (): void => request.abort();
    let timer = window.setTimeout(giveUp, SILENCE_MS);
    signal?.addEventListener('abort', giveUp);
    request.upload.onprogress = ({ loaded }) => {
      clearTimeout(timer);
      timer = window.setTimeout(giveUp, SILENCE_MS);
      onSent?.(loaded);
    };
    request.onloadend = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      if (request.status === 0) reject(cutOff());
      else resolve(request);
    };
    request.open(method, path);
    for (const [name, value] of Object.entries({ ...headers, 'Tus-Resumable': TUS_VERSION })) {
      request.setRequestHeader(name, value);
    }
    request.responseType = 'json';
    request.send(body);
  });
}

/** A browser reports a file that it cannot read just as it does a broken connection. */
function cutOff(): Refusal {
  return new Refusal(
    'unreachable',
    'The upload was cut off. Check your connection, and that the file has not moved or changed.',
  );
}

import { LIMITS, MIB } from '../../protocol/limits';
import { Refusal, refusalFrom } from '../api/refusal';

/** A large file may take any time, so only silence ends the wait. Its inspection is silent. */
const SILENCE_MS = 180_000;

interface Sending {
  fields?: Record<string, string | undefined>;
  onProgress?: (fraction: number) => void;
  signal?: AbortSignal;
}

/**
 * Sends a form, which the browser reads from disk as it goes. `fetch` cannot report progress. It
 * needs no idempotency key, since the same bytes again change nothing. @throws Refusal
 */
export function sendFile<T>(
  method: 'POST' | 'PATCH',
  path: string,
  file: File,
  { fields = {}, onProgress, signal }: Sending = {},
): Promise<T> {
  return new Promise((resolve, reject) => {
    if (file.size > LIMITS.uploadBytes) {
      throw new Refusal('too_large', `A file may take at most ${LIMITS.uploadBytes / MIB} MiB.`);
    }
    const form = new FormData();
    for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
    form.append('file', file);

    const request = new XMLHttpRequest();
    const giveUp = (): void => request.abort();
    let timer = window.setTimeout(giveUp, SILENCE_MS);
    signal?.addEventListener('abort', giveUp);
    request.upload.onprogress = ({ loaded, total }) => {
      clearTimeout(timer);
      timer = window.setTimeout(giveUp, SILENCE_MS);
      if (total > 0) onProgress?.(loaded / total);
    };
    request.onloadend = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      const body: unknown = request.response;
      if (request.status === 0) reject(cutOff());
      else if (request.status < 300 && body) resolve(body as T);
      else reject(refusalFrom(body));
    };
    request.open(method, path);
    request.responseType = 'json';
    request.send(form);
  });
}

/** A browser reports a file that it cannot read just as it does a broken connection. */
function cutOff(): Refusal {
  return new Refusal(
    'unreachable',
    'The upload was cut off. Check your connection, and that the file has not moved or changed.',
  );
}

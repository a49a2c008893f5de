import { open } from 'node:fs/promises';
import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { sniffFormat } from '../../media';
import { ACTIONS } from '../../protocol/actions';
import { shortId } from '../../protocol/hashing';
import { type Refusal, RefusalError, unwrap } from '../../protocol/refusals';
import { isClutter, isSidecar } from '../../support/clutter';
import { findCaller, permit, unknownKey } from '../auth/caller';
import { refusalFor } from '../http/problem';
import type { Services } from '../services';
import type { Part, Sender } from '../uploads/parts';
import { CameraFiling, type Filed, mayDescribe, type SidecarText } from './filing';
import { IncomingFile } from './incoming-file';
import { type Camera, noteOutcome } from './logins';

export interface Entry {
  isFolder: boolean;
  bytes: number;
}

/** What a gateway remembers of its cameras' work, by the ids of paths. */
export interface RecentFiles {
  /** Folders that were made, and files that have been dealt with. */
  entries: LRUCache<string, Entry>;
  /** Pictures, under each name that a sidecar of theirs could have. */
  pictures: LRUCache<string, Filed & { takesUndatedUntilMs: number }>;
}

export function recentFiles(): RecentFiles {
  // Long enough for a client to check its work, and too short for a camera to use a name again.
  const ttl = 60 * 60_000;
  return {
    entries: new LRUCache({ max: 100_000, ttl }),
    pictures: new LRUCache({ max: 10_000, ttl }),
  };
}

/** Only its place among the files says whose a sidecar is, if it has no time of taking. */
const UNDATED_SIDECAR_MS = 2 * 60_000;

const PHOTO = '\\.(jpe?g|png|tiff?|webp|avif|hei[cf]|hif)';
const PHOTO_NAME = new RegExp(`${PHOTO}$`, 'i');
const PHOTO_NAME_AND_MORE = new RegExp(`${PHOTO}[^a-z]`, 'i');

/** Such a file waits for its real name. What systems and editors leave never gets one. */
function isTemporary(path: string): boolean {
  const name = posix.basename(path);
  if (posix.dirname(path).split('/').some(isClutter)) return true;
  if (isSidecar(name)) return name.startsWith('.');
  return isClutter(name) || (PHOTO_NAME_AND_MORE.test(name) && !PHOTO_NAME.test(name));
}

const withoutExtension = (path: string): string => path.replace(/\.[^./]*$/, '');

const noSuchFile = (): RefusalError => new RefusalError('not_found', 'No such file.');

/** What one camera login sees: folders that are always empty, and that publish what is put in. */
export class Dropbox {
  private readonly filing: CameraFiling;
  private readonly openIds = new Set<string>();
  /** Shown to no other connection, which would take another card's file of the name for done. */
  private readonly finishedIds = new Set<string>();
  /** A client appends at the size that it was told, whatever an older connection wrote since. */
  private readonly toldBytes = new WeakMap<Part, number>();

  constructor(
    private readonly services: Services,
    private readonly camera: Camera,
    private readonly recent: RecentFiles,
    private readonly log: Logger,
  ) {
    this.filing = new CameraFiling(services, camera);
  }

  /** Asked for each file, so that a revocation also ends a connection that is open. */
  async vetKey(): Promise<void> {
    const { account, key } = this.camera.credential;
    await this.services.reader.catchUp('clients');
    const caller = await findCaller(this.services.reader, account, key.id);
    if (!caller) throw unknownKey();
    permit(caller, ACTIONS['asset.publish']);
  }

  stat(path: string): Entry {
    const id = this.idOf(path);
    const part = this.services.parts.get(id);
    if (part) {
      if (!this.openIds.has(id)) this.toldBytes.set(part, part.bytes);
      return { isFolder: false, bytes: part.bytes };
    }
    const entry = this.recent.entries.get(id);
    if (entry && (entry.isFolder || this.finishedIds.has(id))) return entry;
    // A camera is set up with a folder's name, and expects to find it.
    if (entry || PHOTO_NAME.test(path) || isSidecar(path) || isTemporary(path)) throw noSuchFile();
    return { isFolder: true, bytes: 0 };
  }

  /** Whether `other` has the file open that this dropbox has at `path`. */
  isOpenIn(other: Dropbox, path: string): boolean {
    return other.openIds.has(this.idOf(path));
  }

  makeFolder(path: string): void {
    this.recent.entries.set(this.idOf(path), { isFolder: true, bytes: 0 });
  }

  async open(
    path: string,
    { resumes, appends }: { resumes: boolean; appends: boolean },
    sender: Required<Sender>,
  ): Promise<IncomingFile> {
    const { parts, quota, rateLimits, uploadSlots } = this.services;
    const { account } = this.camera.credential;
    const id = this.requireClosed(path);
    rateLimits.count('account', account);
    await this.vetKey();
    const freeSlot = unwrap(uploadSlots.take(account));
    const state = { isClosed: false };
    const interrupt = (): unknown => state.isClosed || sender.interrupt();
    const unlock = await parts.lock(id, { ...sender, interrupt }).catch((error: unknown) => {
      freeSlot();
      throw error;
    });
    this.openIds.add(id);
    const release = (): void => {
      this.openIds.delete(id);
      unlock();
      freeSlot();
    };
    try {
      const earlier = resumes ? parts.get(id) : undefined;
      // A client that resumes what has been published finds nothing left to send.
      const isDone = resumes && !earlier && this.finishedIds.has(id);
      const part = earlier ?? (await parts.create(id, { account }));
      if (appends) part.bytes = Math.min(part.bytes, this.toldBytes.get(part) ?? Infinity);
      this.toldBytes.delete(part);
      return new IncomingFile(part, await open(part.path, 'r+'), appends, {
        vetStart: (head) => isTemporary(path) || isSidecar(path) || sniffFormat(head),
        vetSize: (bytes) => quota.vetForm(account, bytes, 1),
        end: async (how) => {
          state.isClosed = true;
          try {
            if (typeof how === 'object') await this.listing(path, () => this.drop(id, how.error));
            else if (isDone && part.bytes === 0) await parts.remove(id);
            else if (how === 'closed') await this.take(path);
          } finally {
            release();
          }
        },
      });
    } catch (error) {
      release();
      throw error;
    }
  }

  async rename(from: string, to: string, hasLeft: () => boolean): Promise<void> {
    const { parts } = this.services;
    const [id, newId] = [this.requireClosed(from), this.requireClosed(to)];
    const wasWaiting = await parts.alone(id, () => parts.rename(id, newId), { hasLeft });
    if (wasWaiting) return parts.alone(newId, () => this.take(to), { hasLeft });
    const entry = this.recent.entries.get(id);
    if (!entry) throw noSuchFile();
    if (entry.isFolder && isTemporary(from)) {
      throw new RefusalError(
        'invalid_input',
        'Nothing in a hidden folder is published. Send it again.',
      );
    }
    if (this.finishedIds.delete(id)) this.finishedIds.add(newId);
    this.recent.entries.delete(id);
    this.recent.entries.set(newId, entry);
  }

  /** It forgets the file, and never touches an asset. */
  async remove(path: string, hasLeft: () => boolean): Promise<void> {
    const { parts } = this.services;
    const id = this.requireClosed(path);
    if (!this.recent.entries.delete(id) && !parts.get(id)) throw noSuchFile();
    await parts.alone(id, () => parts.remove(id), { hasLeft });
  }

  explain(error: unknown): RefusalError {
    const refusal = refusalFor(error);
    if (refusal.code === 'internal') this.log.error({ err: error }, "a camera's request failed");
    return inCameraWords(refusal);
  }

  /** Sidecars go with their pictures whatever the letter case. */
  private idOf(path: string): string {
    return shortId('camera', this.camera.credential.key.id, path.normalize().toLowerCase());
  }

  /** Waiting for a file that this very connection has open would wait for ever. */
  private requireClosed(path: string): string {
    const id = this.idOf(path);
    if (this.openIds.has(id)) throw new RefusalError('invalid_input', 'Close that file first.');
    return id;
  }

  private async drop(id: string, error: unknown): Promise<never> {
    await this.services.parts.remove(id);
    throw error;
  }

  /** Deals with a whole file that has its final name. */
  private async take(path: string): Promise<void> {
    if (isTemporary(path)) return;
    await this.listing(path, () =>
      isSidecar(path) ? this.takeSidecar(path) : this.takePhoto(path),
    );
  }

  /** A camera shows little more than that a file failed, so the reason is kept for its owner. */
  private async note(path: string, refusal?: Refusal): Promise<void> {
    const { account, key } = this.camera.credential;
    this.log.info({ account, key: key.id, code: refusal?.code }, 'a camera sent a file');
    await noteOutcome(this.services.store, key.id, path.slice(1), refusal).catch((err: unknown) =>
      this.log.warn({ err }, "a camera's refusals could not be listed"),
    );
  }

  /** What `work` gives is listed too, but does not fail the transfer. */
  private async listing(path: string, work: () => Promise<Refusal | undefined>): Promise<void> {
    const remark = await work().catch(async (error: unknown) => {
      const refusal = this.explain(error);
      await this.note(path, refusal);
      throw refusal;
    });
    await this.note(path, remark);
  }

  private markFinished(id: string, bytes: number): void {
    this.recent.entries.set(id, { isFolder: false, bytes });
    this.finishedIds.add(id);
  }

  private async takePhoto(path: string): Promise<Refusal | undefined> {
    const { parts } = this.services;
    const id = this.idOf(path);
    const part = parts.get(id);
    if (!part) throw noSuchFile();
    // NAME.jpg.xmp wins over NAME.xmp, which the raw file of the same shot may share.
    const names = [withoutExtension(path), path].map((stem) => this.idOf(`${stem}.xmp`));
    const sidecars = names.filter((one) => parts.get(one));
    const text: SidecarText = {};
    for (const one of sidecars) Object.assign(text, await this.filing.readSidecar(parts.get(one)));

    // A client that is stopped closes what it has sent so far, and may resume it later.
    const filed = await parts.finish(
      id,
      part,
      (file) => this.filing.publish(file, posix.basename(path), text),
      ({ code }) => code === 'invalid_image',
    );
    this.markFinished(id, part.bytes);
    // From a client that sends sidecars first, the next one is for the next picture.
    const takesUndatedUntilMs = sidecars.length === 0 ? Date.now() + UNDATED_SIDECAR_MS : 0;
    for (const name of names) this.recent.pictures.set(name, { ...filed, takesUndatedUntilMs });
    for (const one of sidecars) await parts.remove(one);
    if (!filed.lacksSidecar) return undefined;
    const detail = `It is published as ${filed.asset.id}, without the sidecar of its name, which has another time of taking.`;
    return { code: 'invalid_input', detail };
  }

  /** One that comes first waits for its picture, and one that follows it becomes a correction. */
  private async takeSidecar(path: string): Promise<Refusal | undefined> {
    const { parts } = this.services;
    const id = this.idOf(path);
    const part = parts.get(id);
    const text = await this.filing.readSidecar(part);
    const picture = this.recent.pictures.get(id);
    if (!part || !picture || !mayDescribe(text, picture.asset)) return undefined;
    const isDated = Boolean(text.takenAt && picture.asset.takenAt);
    if (!isDated && Date.now() > picture.takesUndatedUntilMs) {
      const detail = `No time of taking shows that it is for ${picture.asset.id}, so it was kept for the next picture of its name.`;
      return { code: 'invalid_input', detail };
    }
    await parts.finish(id, part, () => this.filing.applySidecar(picture, text));
    this.markFinished(id, part.bytes);
    picture.takesUndatedUntilMs = 0;
    return undefined;
  }
}

/** A camera login has no plain files, and makes its choice about GPS once. */
function inCameraWords({ code, detail, data }: Refusal): RefusalError {
  const fault = data?.photoFault;
  if (typeof fault === 'string') return new RefusalError(code, `${fault}.`);
  // The flag that the detail names is a setting of the login.
  return new RefusalError(
    code,
    detail.replace(/\(gps "([\w-]+)"\)/g, '(a login with GPS set to $1)'),
  );
}

import type { Socket } from 'node:net';
import { posix } from 'node:path';
import { type Attributes, type SFTPWrapper, utils } from 'ssh2';
import { KIB, MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import type { Dropbox, Entry } from './dropbox';
import type { IncomingFile } from './incoming-file';

const { OPEN_MODE, STATUS_CODE } = utils.sftp;

const MAX_PATH_LENGTH = 1024;
const MAX_HANDLES = 32;
/** SFTP clients send ahead without waiting. Past this, the connection is not read. */
const MOST_QUEUED_BYTES = 4 * MIB;
const MOST_UNREAD_REPLIES = 1000;

/** Resolving against the root also keeps `..` inside it. Windows programs may send backslashes. */
function pathOf(given: string): string {
  if (given.length <= MAX_PATH_LENGTH) return posix.resolve('/', given.replaceAll('\\', '/'));
  throw new RefusalError('too_large', `A path may have at most ${MAX_PATH_LENGTH} characters.`);
}

function attributesOf({ isFolder, bytes }: Entry): Attributes {
  const now = Math.floor(Date.now() / 1000);
  const mode = isFolder ? 0o40700 : 0o100600;
  return { mode, size: bytes, uid: 0, gid: 0, atime: now, mtime: now };
}

const FOLDER: Entry = { isFolder: true, bytes: 0 };

/** Speaks SFTP for a dropbox. Requests are answered one at a time, in their order. */
export class SftpSession {
  readonly ended: Promise<void>;
  private readonly handles = new Map<string, IncomingFile | 'folder'>();
  private lastHandle = 0;
  private queue: Promise<unknown> = Promise.resolve();
  private queuedBytes = 0;
  private unreadReplies = 0;
  private isEnding = false;
  private markEnded = (): void => undefined;

  constructor(
    private readonly sftp: SFTPWrapper,
    private readonly socket: Socket,
    private readonly dropbox: Dropbox,
    private readonly sessions: ReadonlySet<SftpSession>,
  ) {
    this.ended = new Promise((resolve) => (this.markEnded = resolve));
    socket.once('close', this.onClose);
    sftp.on('error', this.onClose).once('end', this.onClose).once('close', this.onClose);
    this.listen();
  }

  /** Finishes what has been asked. A file that is still open stays as a part. */
  end(): Promise<void> {
    this.onClose();
    return this.ended;
  }

  private readonly onClose = (): void => {
    if (this.isEnding) return;
    this.isEnding = true;
    this.socket.off('close', this.onClose);
    void this.queue
      .then(() => {
        const open = [...this.handles.values()].filter((file) => file !== 'folder');
        return Promise.allSettled(open.map((file) => file.abandon()));
      })
      .then(() => this.sftp.end())
      .catch(() => this.socket.destroy())
      .finally(this.markEnded);
  };

  private listen(): void {
    const { sftp, dropbox } = this;
    const done = (id: number): void => sftp.status(id, STATUS_CODE.OK);
    const hasLeft = (): boolean => this.isEnding;
    const on = (request: string, answer: (id: number, ...args: never[]) => unknown): void => {
      sftp.on(request, (id: number, ...args: never[]) =>
        this.enqueue(id, args, () => answer(id, ...args)),
      );
    };

    on('REALPATH', (id, given: string) => {
      const path = pathOf(given);
      sftp.name(id, [{ filename: path, longname: path, attrs: attributesOf(FOLDER) }]);
    });
    for (const request of ['STAT', 'LSTAT']) {
      on(request, async (id, path: string) =>
        sftp.attrs(id, attributesOf(await this.stat(pathOf(path)))),
      );
    }
    on('FSTAT', (id, handle: Buffer) => {
      const file = this.opened(handle);
      sftp.attrs(
        id,
        attributesOf(file === 'folder' ? FOLDER : { isFolder: false, bytes: file.bytes }),
      );
    });
    // Times and modes mean nothing here, and refusing them would fail a transfer that has worked.
    for (const request of ['SETSTAT', 'FSETSTAT', 'RMDIR']) on(request, done);
    on('MKDIR', (id, path: string) => {
      dropbox.makeFolder(pathOf(path));
      done(id);
    });
    on('OPENDIR', async (id) => sftp.handle(id, await this.addHandle(() => 'folder')));
    on('READDIR', (id) => sftp.status(id, STATUS_CODE.EOF));

    on('OPEN', async (id, path: string, flags: number) => {
      if (!(flags & OPEN_MODE.WRITE)) throw nothingToRead();
      const mode = {
        resumes: !(flags & OPEN_MODE.TRUNC),
        appends: Boolean(flags & OPEN_MODE.APPEND),
      };
      const sender = { interrupt: () => this.socket.destroy(), hasLeft };
      sftp.handle(id, await this.addHandle(() => dropbox.open(pathOf(path), mode, sender)));
    });
    on('READ', () => {
      throw nothingToRead();
    });
    on('WRITE', async (id, handle: Buffer, offset: number, data: Buffer) => {
      const file = this.opened(handle);
      if (file === 'folder') throw new RefusalError('invalid_input', 'That is a folder.');
      await file.write(offset, data);
      done(id);
    });
    on('CLOSE', async (id, handle: Buffer) => {
      const file = this.opened(handle);
      this.handles.delete(handle.toString());
      if (file !== 'folder') await file.close();
      done(id);
    });
    on('RENAME', async (id, from: string, to: string) => {
      await dropbox.rename(pathOf(from), pathOf(to), hasLeft);
      done(id);
    });
    on('REMOVE', async (id, path: string) => {
      await dropbox.remove(pathOf(path), hasLeft);
      done(id);
    });
  }

  /** Waits for what a dropped connection is still writing to the file, so that it is not sent again. */
  private async stat(path: string): Promise<Entry> {
    const { dropbox } = this;
    const writer = [...this.sessions].find(
      (one) => one.isEnding && dropbox.isOpenIn(one.dropbox, path),
    );
    // One that is ending waits for none, so no two can wait for each other.
    if (!this.isEnding) await writer?.ended;
    return dropbox.stat(path);
  }

  private enqueue(id: number, args: unknown[], answer: () => unknown): void {
    if (this.isEnding) return;
    const { socket } = this;
    const bytes = args.reduce<number>(
      (sum, arg) => sum + ((arg as { length?: number }).length ?? 0),
      KIB,
    );
    this.queuedBytes += bytes;
    if (this.queuedBytes > MOST_QUEUED_BYTES) socket.pause();
    this.queue = this.queue
      .then(answer)
      .catch((error: unknown) => {
        const { code, detail } = this.dropbox.explain(error);
        this.sftp.status(id, STATUSES[code] ?? STATUS_CODE.FAILURE, detail);
      })
      .catch(() => socket.destroy())
      .finally(() => {
        this.queuedBytes -= bytes;
        if (this.queuedBytes <= MOST_QUEUED_BYTES) socket.resume();
        // The library keeps every reply for which the client has left no room.
        const { window } = (this.sftp as unknown as { outgoing: { window: number } }).outgoing;
        this.unreadReplies = window > 0 ? 0 : this.unreadReplies + 1;
        if (this.unreadReplies > MOST_UNREAD_REPLIES) socket.destroy();
      });
  }

  private async addHandle(open: () => Promise<IncomingFile> | 'folder'): Promise<Buffer> {
    if (this.handles.size >= MAX_HANDLES) {
      throw new RefusalError('limit_reached', `At most ${MAX_HANDLES} files can be open at once.`);
    }
    const handle = String(++this.lastHandle);
    this.handles.set(handle, await open());
    return Buffer.from(handle);
  }

  private opened(handle: Buffer): IncomingFile | 'folder' {
    const file = this.handles.get(handle.toString());
    if (file) return file;
    throw new RefusalError('invalid_input', 'That file is not open.');
  }
}

const STATUSES: Partial<Record<string, number>> = {
  not_found: STATUS_CODE.NO_SUCH_FILE,
  scope_missing: STATUS_CODE.PERMISSION_DENIED,
  key_revoked: STATUS_CODE.PERMISSION_DENIED,
  key_expired: STATUS_CODE.PERMISSION_DENIED,
  account_suspended: STATUS_CODE.PERMISSION_DENIED,
};

function nothingToRead(): RefusalError {
  return new RefusalError(
    'scope_missing',
    'A camera login only publishes. Nothing can be read back.',
  );
}

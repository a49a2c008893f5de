import { createReadStream } from 'node:fs';
import { access, constants, open, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { SetupError } from '../../protocol/setup-error';
import {
  createRoot,
  deleteDurably,
  STALE_AFTER_MS,
  sweepTempFiles,
  unlessMissing,
  writeDurably,
} from './durable-folder';
import { checkBlobName, checkRecordName } from './names';
import type { LocalFile, ObjectStore, StoredBlob } from './object-store';
import { verifiedStream } from './verified-stream';

const FORMAT_FILE = 'store-format';
const FORMAT_VERSION = 1;

/**
 * An object store in a folder, which any number of processes may share: every write is a rename
 * of a finished file, so there is nothing to lock.
 *
 *     store-format          the layout's version
 *     blobs/ab/ab12…        a blob, under the first two digits of its hash
 *     records/a/b.record    the record `a/b`; the suffix lets `a/b/c` exist beside it
 *     tmp/                  writes in progress
 */
export async function openFolderStore(dir: string): Promise<ObjectStore> {
  const root = resolve(dir);
  await prepare(root);

  // A sweep that fails costs only disk space until the next one.
  const sweep = (): void => void sweepTempFiles(root).catch(() => undefined);
  const sweeper = setInterval(sweep, STALE_AFTER_MS).unref();

  return {
    putBlob: (file) => putBlob(root, file),
    openBlob: (sha256) => openBlob(root, sha256),
    putRecord: async (name, value) => writeDurably(root, recordPath(root, name), value),
    getRecord: async (name) => unlessMissing(readFile(recordPath(root, name))),
    deleteRecord: async (name) => deleteDurably(recordPath(root, name)),
    close: () => {
      clearInterval(sweeper);
      return Promise.resolve();
    },
  };
}

async function prepare(root: string): Promise<void> {
  try {
    await createRoot(root);
    await access(root, constants.R_OK | constants.W_OK);
    await checkFormat(root);
    await sweepTempFiles(root);
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    throw new SetupError(
      `Cannot keep the object store in ${root} (${message}). Name a folder that you can write to.`,
      { cause: error },
    );
  }
}

async function checkFormat(root: string): Promise<void> {
  const path = join(root, FORMAT_FILE);
  const stored = (await unlessMissing(readFile(path, 'utf8')))?.trim();
  if (stored === undefined) {
    await writeDurably(root, path, Buffer.from(`${FORMAT_VERSION}\n`));
  } else if (!/^[1-9]\d*$/.test(stored)) {
    throw new SetupError(`${path} should hold a version number. Restore it from a backup.`);
  } else if (Number(stored) > FORMAT_VERSION) {
    throw new SetupError(
      `The object store in ${root} has format ${stored}, and this version of HyperPubSub reads ` +
        `only up to ${FORMAT_VERSION}. Upgrade HyperPubSub.`,
    );
  }
}

/** Replaces any copy that is there already, which repairs a damaged one without reading it. */
async function putBlob(root: string, file: LocalFile): Promise<void> {
  const path = blobPath(root, file.sha256);
  const content = verifiedStream(createReadStream(file.path), file.sha256);
  try {
    await writeDurably(root, path, content);
  } finally {
    content.destroy();
  }
}

async function openBlob(root: string, sha256: string): Promise<StoredBlob | undefined> {
  const file = await unlessMissing(open(blobPath(root, sha256), 'r'));
  if (!file) return undefined;
  try {
    const { size } = await file.stat();
    return { bytes: size, stream: verifiedStream(file.createReadStream(), sha256) };
  } catch (error) {
    await file.close();
    throw error;
  }
}

function blobPath(root: string, sha256: string): string {
  checkBlobName(sha256);
  return join(root, 'blobs', sha256.slice(0, 2), sha256);
}

function recordPath(root: string, name: string): string {
  checkRecordName(name);
  return join(root, 'records', `${name}.record`);
}

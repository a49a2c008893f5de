import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useFileDrop } from '../ui/file-drop';
import { Problem } from '../ui/states';
import type { Dropped } from './sidecars';

const loose = (file: File): Dropped => ({ file, path: file.name });

interface DropZoneProps {
  isSmall: boolean;
  onFiles: (files: Dropped[]) => void;
}

export function DropZone({ isSmall, onFiles }: DropZoneProps): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [error, setError] = useState<string>();
  const isOver = useFileDrop((transfer) => {
    setError(undefined);
    droppedFiles(transfer).then(
      (files) => (files.length > 0 ? onFiles(files) : setError('There were no files in that.')),
      () => setError('That folder could not be read. Choose its files instead.'),
    );
  });

  return (
    <div class={`drop-zone ${isSmall ? 'small' : ''} ${isOver ? 'over' : ''}`}>
      <strong>Drop {isSmall && 'more '}photos or folders here</strong>
      <button type="button" class={isSmall ? '' : 'primary'} onClick={() => input.current?.click()}>
        Choose files
      </button>
      {!isSmall && (
        <small>
          JPEG, PNG, TIFF, WebP, AVIF or HEIC. Anything else can be sold as a plain file.
        </small>
      )}
      <Problem error={error} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          onFiles(Array.from(currentTarget.files ?? [], loose));
          // Or the same file could not be chosen again.
          currentTarget.value = '';
        }}
      />
    </div>
  );
}

/** The files of a drop, with those in its folders. Call it during the event, which empties after. */
async function droppedFiles(transfer: DataTransfer): Promise<Dropped[]> {
  const found = Array.from(transfer.items, async (item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return filesIn(entry);
    const file = item.getAsFile();
    return file ? loose(file) : [];
  });
  return (await Promise.all(found)).flat();
}

async function filesIn(entry: FileSystemEntry): Promise<Dropped[]> {
  if (entry.name.startsWith('.')) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    return [{ file, path: entry.fullPath }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  // A folder is read in parts, until one is empty.
  for (;;) {
    const part = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (part.length === 0) break;
    children.push(...part);
  }
  children.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  return (await Promise.all(children.map(filesIn))).flat();
}

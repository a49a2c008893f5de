import { useEffect, useRef, useState } from 'preact/hooks';

/**
 * The whole window takes a drop, since a near miss would make the browser leave for the file. Gives
 * whether files are being held over it.
 */
export function useFileDrop(onDrop: (transfer: DataTransfer) => void): boolean {
  const [isOver, setOver] = useState(false);
  const latest = useRef(onDrop);
  latest.current = onDrop;
  useEffect(() => {
    const hasFiles = (event: DragEvent): boolean => !!event.dataTransfer?.types.includes('Files');
    const over = (event: DragEvent): void => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      setOver(true);
    };
    const drop = (event: DragEvent): void => {
      if (!event.dataTransfer || !hasFiles(event)) return;
      event.preventDefault();
      setOver(false);
      latest.current(event.dataTransfer);
    };
    const leaving = new AbortController();
    const { signal } = leaving;
    addEventListener('dragover', over, { signal });
    addEventListener('dragleave', (event) => event.relatedTarget ?? setOver(false), { signal });
    addEventListener('drop', drop, { signal });
    return () => leaving.abort();
  }, []);
  return isOver;
}

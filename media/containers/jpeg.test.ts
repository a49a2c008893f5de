import { useScratchFiles } from '../../test/support/photo-files';
import { FileWindow, WIDE_WINDOW_BYTES, WINDOW_BYTES } from './file-window';
import { walkJpeg } from './jpeg';

const save = useScratchFiles();

const START = Buffer.of(0xff, 0xd8, 0xff, 0xda, 0, 2);
const END = Buffer.of(0xff, 0xd9);
const EDGES = [WINDOW_BYTES, WINDOW_BYTES + WIDE_WINDOW_BYTES];

test.each(EDGES.flatMap((edge) => [-3, -2, -1, 0].map((shift) => edge + shift)))(
  'finds an end marker at byte %d, by the edge of a window',
  async (at) => {
    const path = await save(Buffer.concat([START, Buffer.alloc(at - START.length, 1), END]));
    expect((await FileWindow.use(path, walkJpeg)).lacksEndMarker).toBeUndefined();
  },
);

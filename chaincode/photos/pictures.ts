import { z } from 'zod';
import { LIMITS } from '../../protocol/limits';
import { accept } from '../../protocol/refusals';
import { PageLimit } from '../../protocol/scalars';
import { defineQuery, type StepHandler } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import type { State } from '../runtime/state';
import type { Ref } from '../runtime/table';
import { pictures, unhashedFiles } from './tables';

const MAX_FILES_PER_PICTURE = 20;

type Picture = string | null | undefined;

export function pictureReads(picture: Picture): Ref<unknown>[] {
  return picture ? [pictures.at(picture)] : [];
}

export async function notePicture(state: State, picture: Picture, sha256: string): Promise<void> {
  if (!picture) return;
  const known = (await state.get(pictures.at(picture))) ?? [];
  if (known.includes(sha256) || known.length >= MAX_FILES_PER_PICTURE) return;
  state.put(pictures.at(picture), [...known, sha256]);
}

export const addPicture: StepHandler<'file.picture'> = {
  reads: ({ sha256, picture }) => [unhashedFiles.at(sha256), ...pictureReads(picture)],

  async decide({ sha256, picture }, { state }) {
    if (await state.get(unhashedFiles.at(sha256))) {
      state.delete(unhashedFiles.at(sha256));
      await notePicture(state, picture, sha256);
    }
    return accept(null);
  },
};

export const unhashed = defineQuery(
  z.strictObject({
    after: z.string().default(''),
    limit: PageLimit.default(LIMITS.defaultPageItems),
  }),
  (query, { state }) =>
    fillPage(state.scan(unhashedFiles.range([], query)), query, ([, sha256]) =>
      Promise.resolve([sha256, sha256]),
    ),
);

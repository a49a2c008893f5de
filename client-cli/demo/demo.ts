import { join, resolve } from 'node:path';
import { typed, wholeNumber } from '../../protocol/scalars';
import { argument } from '../shared/arguments';
import { CommandError, EXIT, UsageError } from '../shared/exit';
import { isFolder, listFolder } from '../shared/folders';
import { print } from '../terminal/output';
import { Sandbox } from './sandbox';
import { tellStory } from './story';

const SAMPLE_FOLDER = 'pictures';

interface DemoFlags {
  keep?: boolean;
  port: string;
}

export async function demo(flags: DemoFlags, given?: string): Promise<void> {
  const port = argument(typed(wholeNumber(0, 65_535)), flags.port, '--port');
  // `npm run demo` moves to the package's folder, and says where the user was.
  const from = process.env.npm_lifecycle_event === 'demo' ? process.env.INIT_CWD : undefined;
  const folder = given === undefined ? undefined : resolve(from ?? '.', given);
  const ownFiles = folder === undefined ? undefined : await filesToShow(folder);

  const sandbox = new Sandbox(port);
  try {
    if (flags.keep) await (await import('./keep/keep.js')).keepMarket(sandbox, ownFiles);
    else await tellStory(sandbox, folder ?? (await samplePictures(sandbox)));
  } catch (error) {
    if (!sandbox.signal.aborted) throw error;
    throw new CommandError('cancelled', 'The demo was interrupted.', EXIT.interrupted);
  } finally {
    await sandbox.close();
  }
  const ending = flags.keep
    ? 'The market is removed.'
    : 'Every step worked, and the market is removed. With --keep, you get one to click through.';
  print('', { text: `${ending} "hyperpubsub serve" starts your own.`, style: 'good' });
}

async function filesToShow(folder: string): Promise<string[]> {
  if (!(await isFolder(folder))) throw new UsageError(`${folder} is not a folder.`);
  const { files } = await listFolder(folder);
  if (files.length === 0) throw new UsageError(`There are no files in ${folder}.`);
  return files;
}

async function samplePictures(sandbox: Sandbox): Promise<string> {
  const { saveStoryPictures } = await import('./pictures.js');
  await saveStoryPictures(join(sandbox.folder, SAMPLE_FOLDER));
  return SAMPLE_FOLDER;
}

import type { ConfidentialListing } from '../../client';
import { UsageError } from '../shared/exit';
import { describeFailure, reportFailure } from '../shared/failure';
import { type Format, note } from '../terminal/output';
import { filesIn, givenListing, type ListingFlags } from './listing';
import { warningLine } from './report';
import { withSidecars } from './sidecars';

/** What is wrong with one file says nothing about the next. */
const ABOUT_ONE_FILE = [
  'file_error',
  'gps_choice_required',
  'invalid_image',
  'invalid_input',
  'too_large',
  'unsupported_media',
  'upload_incomplete',
];

/** Publishes files one by one, with their sidecars. `publish` prints its result and gives warnings. */
export async function publishEach(
  options: ListingFlags & Format,
  paths: string[],
  publish: (file: string, listing: ConfidentialListing) => Promise<string[]>,
): Promise<void> {
  const { topics = [], ...given } = givenListing(options);
  const unreadable = new Map<string, unknown>();
  const files = await filesIn(paths, { ...given, topics }, unreadable);
  if (given.fileName !== undefined && files.length > 1) {
    throw new UsageError('--file-name names one file, and several were given.');
  }
  for (const [folder, error] of unreadable)
    process.exitCode = reportFailure(error, options, folder);

  for (const [index, file] of files.entries()) {
    try {
      const sidecars = await withSidecars(file, { ...given, topics });
      const { cover, ...listing } = sidecars.listing;
      const warnings = [...sidecars.warnings, ...(await publish(file, listing))];
      for (const warning of warnings) note(warningLine(options, file, warning));
    } catch (error) {
      process.exitCode = reportFailure(error, options, file);

      if (ABOUT_ONE_FILE.includes(describeFailure(error).code)) continue;
      const left = files.length - index - 1;
      if (left > 0 && !options.json) note(`${left} more were not tried.`);
      return;
    }
  }
}

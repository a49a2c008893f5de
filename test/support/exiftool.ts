import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { exiftoolPath } from 'exiftool-vendored';

/** The stock program, as a newsroom would run it, without any of the market's settings. */
export async function runExifTool(...args: string[]): Promise<string> {
  return (await promisify(execFile)('perl', [await exiftoolPath(), ...args])).stdout;
}

/** Every tag of a file and of what it embeds, by `GROUP:Name`. */
export async function exifTool(path: string): Promise<Record<string, unknown>> {
  const options = ['-json', '-G1', '-a', '-ee3', '-api', 'StructFormat=JSONQ'];
  return JSON.parse(await runExifTool(...options, '-All', '-ImageDataHash', path))[0];
}

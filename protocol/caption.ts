import { type Asset, AssetDetails, type AssetText } from './asset';
import { shownText, TEXT_NAMES } from './text-labels';

/** What a delivered file must say. A field that is left out stays as the file has it. */
export type FileCaption = Partial<AssetText> & Pick<Asset, 'embargo'>;

/** In UTC, and with its seconds if it has any: an embargo must never seem to end early. */
export function embargoLabel(until: string): string {
  const clock = until.slice(11, 19).replace(/:00$/, '');
  return `EMBARGO until ${until.slice(0, 10)} ${clock} UTC`;
}

/**
 * The caption of the last of an asset's versions. A detail that none of them has had is left out,
 * since a file that was published in format 1 has details which the market never read.
 */
export function captionOf(latest: Asset, earlier: readonly Asset[]): FileCaption {
  const names = TEXT_NAMES.filter(
    (name) =>
      !(name in AssetDetails.shape || name === 'takenAt') ||
      [latest, ...earlier].some((version) => shownText(version, name) !== null),
  );
  const { embargo, instructions } = latest;
  // IPTC has the embargo in the instructions, which is the field that newsroom systems show.
  const lines = [embargo && `${embargoLabel(embargo)}.`, instructions].filter(Boolean);
  const text = Object.fromEntries(names.map((name) => [name, latest[name]]));
  return { ...text, instructions: lines.join(' ') || null, embargo };
}

export function saysAnything(caption: FileCaption): boolean {
  return Object.values(caption).some((value) => value !== null && value.length > 0);
}

/** The name under which photo editors look for a file's sidecar. */
export function sidecarName(fileName: string): string {
  return `${fileName.replace(/(?<=[^/\\])\.(?!xmp$)\w{1,16}$/i, '')}.xmp`;
}

/** It tells a sidecar of the market's from one of the user's own. */
export const SIDECAR_MAKER = 'HyperPubSub';

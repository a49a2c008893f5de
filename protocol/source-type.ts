/** IPTC's codes for how a picture came about. Old files still carry the last three, now retired. */
export const SOURCE_TYPES = [
  'digitalCapture',
  'computationalCapture',
  'negativeFilm',
  'positiveFilm',
  'print',
  'humanEdits',
  'algorithmicallyEnhanced',
  'digitalCreation',
  'dataDrivenMedia',
  'screenCapture',
  'virtualRecording',
  'composite',
  'compositeCapture',
  'compositeSynthetic',
  'compositeWithTrainedAlgorithmicMedia',
  'trainedAlgorithmicMedia',
  'algorithmicMedia',
  'minorHumanEdits',
  'softwareImage',
  'digitalArt',
] as const;
export type SourceType = (typeof SOURCE_TYPES)[number];

const GENERATED: Partial<Record<SourceType, string>> = {
  trainedAlgorithmicMedia: 'AI-generated',
  compositeWithTrainedAlgorithmicMedia: 'Partly AI-generated',
  compositeSynthetic: 'Partly AI-generated',
  algorithmicMedia: 'Computer-generated',
  dataDrivenMedia: 'Computer-generated',
  softwareImage: 'Computer-generated',
  virtualRecording: 'Computer-generated',
};

/** What must be said wherever the picture is shown, if it is marked as generated. */
export function generatedLabel(asset: { digitalSourceType: SourceType | null }): string | null {
  return (asset.digitalSourceType && GENERATED[asset.digitalSourceType]) ?? null;
}

export function sourceTypeUri(type: SourceType): string {
  return `http://cv.iptc.org/newscodes/digitalsourcetype/${type}`;
}

/** Takes a code or its URI, in any letter case. */
export function sourceTypeNamed(name: string): SourceType | undefined {
  const code = name.trim().split(/[/:]/).at(-1)?.toLowerCase();
  return SOURCE_TYPES.find((type) => type.toLowerCase() === code);
}

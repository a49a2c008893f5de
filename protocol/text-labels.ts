import type { AssetDetails, AssetText } from './asset';

/** What people call each field of an asset's text, in the order in which they read them. */
export const TEXT_LABELS: Record<keyof AssetText, string> = {
  title: 'Title',
  caption: 'Caption',
  keywords: 'Keywords',
  creator: 'Creator',
  credit: 'Credit',
  copyright: 'Copyright',
  instructions: 'Instructions',
  usageTerms: 'Usage terms',
  takenAt: 'Taken',
  event: 'Event',
  location: 'Location',
  city: 'City',
  state: 'State',
  country: 'Country',
  people: 'People',
  jobId: 'Job id',
  digitalSourceType: 'Source type',
};

export const TEXT_NAMES = Object.keys(TEXT_LABELS) as (keyof AssetText)[];

/** `null` if the field is empty. */
export function shownText(text: AssetText, name: keyof AssetText): string | null {
  return [text[name] ?? []].flat().join(', ') || null;
}

/** From the narrowest part to the widest. */
export function placeOf({ location, city, state, country }: AssetDetails): string[] {
  return [location, city, state, country].filter((part) => part !== null);
}

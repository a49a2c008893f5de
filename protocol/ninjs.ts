import { z } from 'zod';
import { type Asset, creditLine, Licence } from './asset';
import type { FeedEntry } from './feed';
import { generatedLabel, sourceTypeUri } from './source-type';

const STANDARD = {
  name: 'ninjs',
  version: '3.1',
  schema: 'http://www.iptc.org/std/ninjs/ninjs-schema_3.1.json#',
} as const;

const PLACES = ['location', 'city', 'state', 'country'] as const;

const RoleValue = z.object({ role: z.string(), value: z.string() });
type RoleValue = z.infer<typeof RoleValue>;

const Rendition = z.object({
  name: z.enum(['original', 'preview', 'thumbnail']),
  href: z.string(),
  contentType: z.string(),
  width: z.int().optional(),
  height: z.int().optional(),
  sizeInBytes: z.int().optional(),
});
type Rendition = z.infer<typeof Rendition>;

/** The part of ninjs that a market writes. The standard has no `null`: what is unknown is left out. */
export const Ninjs = z
  .object({
    standard: z.object({ name: z.string(), version: z.string(), schema: z.string() }),
    uri: z.string().describe('The same for every version of an asset, on every gateway'),
    type: z.literal('picture').optional().describe('For a photo'),
    version: z.string(),
    firstCreated: z.string(),
    versionCreated: z.string(),
    contentCreated: z.string().optional().describe('`takenAt`, if it is a time with a zone'),
    embargoedUntil: z.string().optional(),
    pubStatus: z
      .enum(['usable', 'canceled'])
      .describe('`canceled` after a kill. `usable` grants no licence.'),
    edNote: z
      .string()
      .optional()
      .describe(
        'Begins with CORRECTION, NEW PRICES, WITHDRAWN FROM SALE, ON SALE AGAIN or KILL after such a change, and has its reason and any instructions',
      ),
    headlines: z.array(RoleValue).optional().describe('The title, as `main`'),
    descriptions: z.array(RoleValue).describe('The `caption` and the `creditline`'),
    by: z.string().describe('The creator, or else the photographer'),
    copyrightNotice: z.string().optional(),
    usageTerms: z.string().optional(),
    subjects: z.array(z.object({ name: z.string(), rel: z.enum(['topic', 'keyword']) })),
    events: z.array(z.object({ name: z.string() })).optional(),
    places: z.array(z.object({ name: z.string(), rel: z.enum(PLACES) })).optional(),
    people: z.array(z.object({ name: z.string() })).optional(),
    digitalSourceType: z
      .object({ uri: z.string(), name: z.string().optional().describe('If it is generated') })
      .optional(),
    renditions: z
      .array(Rendition)
      .optional()
      .describe('Links to this version, which need a credential'),
    altIds: z.array(RoleValue).describe("The entry's cursor and type, and the asset's prices"),
  })
  .meta({ id: 'Ninjs', description: `A feed entry as IPTC ninjs ${STANDARD.version}.` });
export type Ninjs = z.infer<typeof Ninjs>;

export function toNinjs(entry: FeedEntry, market: { network: string; baseUrl: string }): Ninjs {
  const { asset } = entry;
  const isKilled = asset.status === 'killed';
  return {
    standard: { ...STANDARD },
    uri: `urn:hyperpubsub:${market.network}:asset:${asset.id}`,
    // A `file` could be any of the standard's types, or none.
    ...known('type', asset.kind === 'photo' ? ('picture' as const) : null),
    version: String(asset.version),
    firstCreated: asset.publishedAt,
    versionCreated: asset.updatedAt,
    ...known('contentCreated', exactTime(asset.takenAt)),
    ...known('embargoedUntil', asset.embargo),
    // `withheld` would tell a desk to stop using a withdrawn photo, whose licences stand.
    pubStatus: isKilled ? 'canceled' : 'usable',
    ...known('edNote', noteForDesk(entry)),
    ...known('headlines', asset.title === null ? null : byRole({ main: asset.title })),
    descriptions: byRole({ caption: asset.caption, creditline: creditLine(asset) }),
    by: asset.creator ?? asset.photographer,
    ...known('copyrightNotice', asset.copyright),
    ...known('usageTerms', asset.usageTerms),
    subjects: [
      ...asset.topics.map((name) => ({ name, rel: 'topic' as const })),
      ...asset.keywords.map((name) => ({ name, rel: 'keyword' as const })),
    ],
    ...details(asset),
    ...known('renditions', isKilled ? null : renditions(asset, market.baseUrl)),
    altIds: marketFacts(entry),
  };
}

function known<Key extends string, Value>(
  key: Key,
  value: Value | null,
): Partial<Record<Key, Value>> {
  return value === null ? {} : ({ [key]: value } as Record<Key, Value>);
}

function details(asset: Asset): Partial<Ninjs> {
  const { event, people, digitalSourceType: source } = asset;
  const places = PLACES.flatMap((rel) => (asset[rel] === null ? [] : { name: asset[rel], rel }));
  return {
    ...known('events', event === null ? null : [{ name: event }]),
    ...known('places', places.length > 0 ? places : null),
    ...known('people', people.length > 0 ? people.map((name) => ({ name })) : null),
    ...known(
      'digitalSourceType',
      source && { uri: sourceTypeUri(source), ...known('name', generatedLabel(asset)) },
    ),
  };
}

function byRole(values: Record<string, string | number | null>, prefix = ''): RoleValue[] {
  return Object.entries(values)
    .filter(([, value]) => value !== null)
    .map(([role, value]) => ({ role: prefix + role, value: String(value) }));
}

const Rfc3339 = z.iso.datetime({ offset: true });

/**
 * `contentCreated` must be a real moment with its zone. Making up a zone or a day would misdate the
 * photo, and a camera's 31 February would have the whole item refused.
 */
function exactTime(takenAt: string | null): string | null {
  const time = takenAt?.replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00');
  return Rfc3339.safeParse(time).data ?? null;
}

/** Ninjs has no field for what a new version changed, so people are told in the note. */
const ANNOUNCEMENTS: Record<FeedEntry['type'], string | null> = {
  published: null,
  corrected: 'CORRECTION: This version replaces the earlier ones.',
  repriced: 'NEW PRICES: Nothing else has changed.',
  withdrawn: 'WITHDRAWN FROM SALE: Licences already bought stand.',
  relisted: 'ON SALE AGAIN: Nothing else has changed.',
  killed: 'KILL: Do not use any version of this item.',
};

function noteForDesk({ type, asset }: FeedEntry): string | null {
  const lines = [
    ANNOUNCEMENTS[type],
    asset.reason === null ? null : `Reason: ${asset.reason}`,
    // Instructions for use would contradict a kill.
    asset.status === 'killed' ? null : asset.instructions,
  ].filter((line) => line !== null);
  return lines.length > 0 ? lines.join('\n') : null;
}

function renditions(asset: Asset, baseUrl: string): Rendition[] {
  const address = `${baseUrl.replace(/\/+$/, '')}/v1/assets/${asset.id}`;
  const original: Rendition = {
    name: 'original',
    href: `${address}/original?version=${asset.version}`,
    contentType: asset.format ? `image/${asset.format}` : 'application/octet-stream',
    ...known('width', asset.width),
    ...known('height', asset.height),
    sizeInBytes: asset.bytes,
  };
  if (asset.kind === 'file' && asset.cover === null) return [original];
  const preview = `${address}/preview?version=${asset.version}`;
  return [
    original,
    { name: 'preview', href: preview, contentType: 'image/jpeg' },
    { name: 'thumbnail', href: `${preview}&size=thumbnail`, contentType: 'image/jpeg' },
  ];
}

/**
 * The schema allows no properties of our own. Of its open lists of roles and values, `altIds` is the
 * one that a newsroom system cannot mistake for text to print.
 */
function marketFacts({ cursor, type, asset }: FeedEntry): RoleValue[] {
  const { id, status, photographer, fileName, sha256, takenAt, jobId, editedBy } = asset;
  const offered = status === 'available' ? Licence.options : [];
  const prices = Object.fromEntries(offered.map((name) => [`price:${name}`, asset.prices[name]]));
  const credentials = asset.credentials.state === 'none' ? null : asset.credentials.state;
  const facts = { status, photographer, fileName, sha256, takenAt, jobId, editedBy, credentials };
  return byRole({ asset: id, cursor, entry: type, ...facts, ...prices }, 'hyperpubsub:');
}

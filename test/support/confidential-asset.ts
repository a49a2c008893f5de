import type { ConfidentialAsset } from '../../confidential/asset';
import { NO_TEXT } from '../../protocol/asset';
import { type Filter, parseFilter } from '../../protocol/filter';
import { unwrap } from '../../protocol/refusals';

export const filterOf = (text: string): Filter => unwrap(parseFilter(text));

export function assetWith(changes: Partial<ConfidentialAsset> = {}): ConfidentialAsset {
  return {
    id: 'a'.repeat(20),
    version: 1,
    photographer: 'pia',
    kind: 'photo',
    bytes: 1000,
    format: 'jpeg',
    width: 6000,
    height: 4000,
    fileName: 'DSC_1.jpg',
    ...NO_TEXT,
    topics: ['sport'],
    prices: { editorial: null, commercial: null, exclusive: null },
    embargo: null,
    publishedAt: '2027-01-31T12:00:00.000Z',
    updatedAt: '2027-01-31T12:00:00.000Z',
    reason: null,
    editedBy: null,
    ...changes,
  };
}

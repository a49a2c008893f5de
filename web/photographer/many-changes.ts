import pLimit from 'p-limit';
import type { Asset } from '../../protocol/asset';
import { inBatches } from '../../protocol/batching';
import type { AssetChange } from '../../protocol/http/desk-inputs';
import type { BatchAnswers, Refundable } from '../../protocol/http/replies';
import { get } from '../api/read';
import { Refusal, refusalFrom } from '../api/refusal';
import { write } from '../api/write';
import { counted, nameOf } from '../ui/format';

export interface Planned {
  asset: Asset;
  change: AssetChange;
}

/** @throws Refusal if any was refused, once the rest are done. */
export async function changeMany(
  plan: Planned[],
  onChanged: (asset: Asset) => void,
): Promise<void> {
  const refused: string[] = [];
  const bytesOf = ({ change }: Planned): number => new Blob([JSON.stringify(change)]).size + 1;
  for (const batch of inBatches(plan, bytesOf)) {
    const changes = batch.map(({ change }) => change);
    const { answers } = await write<BatchAnswers>('POST', '/v1/changes', { changes });
    for (const [at, { asset }] of batch.entries()) {
      const { status = 500, body } = answers[at] ?? {};
      if (status < 300) onChanged(body as Asset);
      else refused.push(`${nameOf(asset)}: ${refusalFrom(body).message}`);
    }
  }
  if (refused.length === 0) return;
  const done = `${counted(plan.length - refused.length, 'picture')} done, and ${refused.length} not.`;
  throw new Refusal('invalid_input', [done, ...refused.slice(0, 3)].join(' '));
}

/** A browser allows a gateway six connections, and live feeds need some. */
const reads = pLimit(3);

export async function refundableOf(assets: Asset[]): Promise<Refundable> {
  const each = await Promise.all(
    assets.map(({ id }) => reads(() => get<Refundable>(`/v1/assets/${id}/refundable`))),
  );
  const sum = (part: keyof Refundable): number => each.reduce((all, one) => all + one[part], 0);
  return { licences: sum('licences'), coins: sum('coins') };
}

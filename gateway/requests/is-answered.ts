import type { Call } from '../http/route';

/** An id with an outcome can only be repeated or refused, so its file would be stored in vain. */
export async function isAnswered({
  services: { reader },
  caller: { account, key },
  requestId: id,
  req,
}: Call<
  { signs: 'asset.publish' | 'asset.correct' },
  unknown,
  unknown,
  unknown
>): Promise<boolean> {
  if (req.get('Idempotency-Key') === undefined) return false;
  return (await reader.outcome('photos', { account: account.name, id, key: key.id })) !== undefined;
}

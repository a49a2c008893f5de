import type { Results } from '../../protocol/actions';
import type { TopicReply } from '../../protocol/http/replies';
import type { Mint, Settings } from '../../protocol/trade';
import { created, ok, type Reply } from '../http/route';
import type { Services } from '../services';

export async function mintReply(
  { mintRelay }: Services,
  result: Results['coins.mint'],
): Promise<Reply<Mint>> {
  await mintRelay.creditThrough(result.mint.number);
  return created(result.mint, result.created);
}

export function topicReply(result: Results['topic.add']): Reply<TopicReply> {
  return created({ name: result.name }, result.created);
}

export async function feeReply(
  { reader }: Services,
  result: Results['fee.set'],
): Promise<Reply<Settings>> {
  return ok({ ...(await reader.query('admin', 'Settings', {})), ...result });
}

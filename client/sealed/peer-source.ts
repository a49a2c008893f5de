import { readJson } from '../../confidential/bytes';
import { pageOf } from '../../protocol/http/replies';
import { Count, Version } from '../../protocol/scalars';
import { SEALED_LIMITS } from '../../protocol/sealed';
import type { Remote } from '../confidential/remote';
import { withQuery } from '../connection';
import { chunksOf, readBytes } from '../exchange';
import type { Source } from './source';

const Listing = pageOf(Version, Count);

/** Another device, which runs `serve`. */
export function peerSource(remote: Remote, id: string): Source {
  const get = (path: string): { method: 'GET'; path: string } => ({
    method: 'GET',
    path: `/v1/shelves/${id}/entries${path}`,
  });
  return {
    label: remote.url,
    isBroker: false,
    list: ({ after, waitSeconds, signal }) =>
      remote.call(
        get(withQuery('', { after, wait: waitSeconds })),
        async (reply) => readJson(Listing, await readBytes(reply), `The list from ${remote.url}`),
        { waitSeconds, signal },
      ),
    header: (sequence, signal) =>
      remote.call(
        get(`/${sequence}/header`),
        (reply) => readBytes(reply, SEALED_LIMITS.headerBytes),
        { signal },
      ),
    body: (sequence, keep, signal) =>
      remote.call(get(`/${sequence}/body`), (reply) => keep(chunksOf(reply)), { signal }),
  };
}

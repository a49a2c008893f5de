import { readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import Database from 'libsql';
import { shortId } from '../../../protocol/hashing';
import { success } from '../../support/http';
import { runCli } from '../../support/serve';
import { type Newsroom, type Part, scene, send } from './part';

/** Runs a command as dan, and gives each line's type and title. */
async function told({ market, path }: Newsroom, token: string, ...args: string[]) {
  const ending = await runCli([...args, '--json', '--gateway', market.url], {
    home: path('home'),
    env: { HYPERPUBSUB_TOKEN: token },
  });
  expect(ending).toMatchObject({ status: 0 });
  const lines = ending.stdout.split('\n').filter(Boolean);
  return lines.map((line) => JSON.parse(line)).map(({ type, asset }) => `${type} ${asset.title}`);
}

const NEXT_NOTICE = ['notices', '--follow', '--limit', '1'];

/** What the command keeps in a customer's home: the journal of `sync`, and a place in the notices. */
export const home: Part = {
  async fill(newsroom) {
    const { market, path } = newsroom;
    const joe = await market.register('photographer', 'joe');
    const dan = await market.register('customer', 'dan');
    await market.mint(dan, 150);
    const ids: Record<string, string> = {};
    for (const title of ['calm', 'staged']) {
      const file = await scene(title);
      const asset = await market.publish(joe, { file, name: `${title}.jpg`, title });
      await success(market.order(dan, asset));
      ids[title] = asset.id;
    }
    await send(market, joe, 'PATCH', `assets/${ids.calm}`, { caption: 'Oslo', reason: 'No city' });
    expect(await told(newsroom, dan.token, ...NEXT_NOTICE)).toEqual(['corrected calm']);
    expect(await told(newsroom, dan.token, 'sync', path('cms'))).toHaveLength(2);

    // The journal's free pages hold paths of this machine, and `folder` holds an inode of it.
    const [journal] = readdirSync(path('home/sync'));
    const database = new Database(path('home/sync', journal, 'journal.db'));
    database.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
    database.close();
    rmSync(path('home/sync', journal, 'folder'));
    return { joe: joe.token, dan: dan.token, journal, staged: ids.staged };
  },

  async use(newsroom, { joe, dan, journal, staged }) {
    const { market, path } = newsroom;
    // A journal is named after the path of its folder, which is another one here.
    const name = shortId('sync', market.network, 'dan', realpathSync(path('cms')));
    renameSync(path('home/sync', journal), path('home/sync', name));
    const pictures = () => readdirSync(path('cms')).filter((file) => file.endsWith('.jpg'));
    expect(pictures()).toHaveLength(2);

    await send(market, { token: joe }, 'POST', `assets/${staged}/kill`, { reason: 'Staged' });
    expect(await told(newsroom, dan, 'sync', path('cms'))).toEqual(['killed staged']);
    expect(pictures()).toEqual([expect.stringMatching(/^calm-/)]);
    expect(await told(newsroom, dan, ...NEXT_NOTICE)).toEqual(['killed staged']);
  },
};

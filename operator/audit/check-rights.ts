import * as photos from '../../chaincode/photos/tables';
import { fail, failIfDifferent } from './finding';
import { type Replayed } from './replayed';
import { named } from './stored';

const { offers, openReviews, pictures, redactions, reviews, takedowns, versions } = photos;

/** One picture is one asset, a takedown stays down, and nothing that was held has slipped through. */
export async function checkRights(replayed: Replayed): Promise<void> {
  const twins = new Set<string>();
  await replayed.each('asset', reviews, ({ id, type, status, asset, resembles }) => {
    if (type === 'twin') twins.add(asset).add(resembles?.asset ?? asset);
    const isQueued = replayed.get(openReviews.at(id)) !== undefined;
    failIfDifferent('asset', 'The queue is not the open reviews.', status === 'open', isQueued);
    if (type !== 'look_alike' || status === 'allowed') return;
    const { correction } = named('asset', replayed, photos.holds.at(id));
    if (!correction && replayed.get(offers.at(asset))) {
      fail('asset', 'A look-alike was published, though no admin allowed it.');
    }
  });

  await replayed.each('asset', pictures, ({ assets }) => {
    const live = assets.filter((id) => named('asset', replayed, offers.at(id)).status !== 'killed');
    if (live.filter((id) => !twins.has(id)).length > 1) {
      fail('asset', `One picture is several assets: ${live.join(', ')}.`);
    }
  });

  await replayed.each('asset', takedowns, ({ asset }) => {
    const { status } = named('asset', replayed, offers.at(asset));
    failIfDifferent('asset', 'An asset that was taken down is not killed.', 'killed', status);
  });

  await replayed.each('asset', redactions, (id) => {
    named('asset', replayed, takedowns.at(id));
    const { version } = named('asset', replayed, offers.at(id));
    if (!named('asset', replayed, versions.at(id, version)).redacted) {
      fail('asset', 'The latest version of a redacted asset has its text.');
    }
  });
}

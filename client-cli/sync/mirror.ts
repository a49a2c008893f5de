import { mkdir, rm } from 'node:fs/promises';
import { extname, join } from 'node:path';
import type { Asset, Client, Offers, Receipt } from '../../client';
import { safeFileName } from '../../client/safe-file-name';
import { labelledHash } from '../../protocol/hashing';
import { TEXT_NAMES } from '../../protocol/text-labels';
import { hashFile } from '../../support/file-chunks';
import { headline } from '../browsing/view';
import { oneLine } from '../terminal/safe-text';
import { time } from '../terminal/units';
import { assetToDeliver } from '../trading/download';
import type { Change, Journal, Picture } from './journal';
import { OwnFiles } from './own-files';

/** For the id, a number and the longest ending. */
const SPARE_NAME_BYTES = 50;

const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

function nameParts({ id, fileName }: Asset): { stem: string; extension: string } {
  const name = safeFileName(fileName, 'picture', SPARE_NAME_BYTES);
  const extension = /^\.\w{1,16}$/.test(extname(name)) ? extname(name) : '';
  return { stem: `${name.slice(0, name.length - extension.length)}-${id}`, extension };
}

/** The latest receipt for each licence that the account holds. */
function standing({ receipts }: Picture, { held }: Offers): Receipt[] {
  return held.flatMap((licence) => receipts.findLast((one) => one.licence === licence) ?? []);
}

/** Brings one asset's files to what the market now says, whatever has happened in between. */
export class Mirror {
  constructor(
    private readonly client: Client,
    private readonly journal: Journal,
    private readonly places: { folder: string; scratch: string },
    private readonly signal: AbortSignal,
  ) {}

  /** Notes any change in `picture.untold`, and gives the time at which a licence expires next. */
  async update(picture: Picture): Promise<number | null> {
    const offers = await this.client.offers(picture.id);
    const { asset } = offers;
    const files = new OwnFiles(this.places.folder, this.journal, picture);
    picture.stem ??= nameParts(asset).stem;
    const receipts = standing(picture, offers);
    const isOver = asset.status === 'killed' || offers.held.length === 0;
    const change = await (isOver
      ? this.retract(picture, files, asset)
      : this.deliver(picture, files, offers, receipts));
    if (change) {
      // To a program that has not yet heard of the picture, it is still new.
      const isUnheard = picture.untold?.type === 'delivered' && !isOver;
      const earlier = isOver ? [] : (picture.untold?.files ?? []);
      const added = [...new Set([...earlier, ...files.added])];
      picture.untold = { ...change, ...(isUnheard && { type: 'delivered' }), asset, files: added };
      this.journal.save(picture);
    }
    const ends = receipts.flatMap(({ expiresAt }) => (expiresAt ? Date.parse(expiresAt) : []));
    return isOver || ends.length === 0 ? null : Math.min(...ends);
  }

  private async deliver(
    picture: Picture,
    files: OwnFiles,
    offers: Offers,
    receipts: Receipt[],
  ): Promise<Pick<Change, 'type' | 'path' | 'warning'> | undefined> {
    const { asset, bought } = offers;
    // A licence that was bought a moment ago brings its receipt in the next round.
    if (receipts.length === 0) return undefined;
    const wanted = await assetToDeliver(this.client, offers);
    const text = [TEXT_NAMES.map((name) => asset[name]), asset.embargo, asset.topics, asset.sha256];
    const now = {
      original: wanted.sha256,
      text: labelledHash('sync', text),
      receipts: receipts.map(({ id }) => id).join(),
    };
    const before = typeof picture.shown === 'object' ? picture.shown : undefined;
    const isCorrected = before?.text !== now.text || before.original !== now.original;
    if (!isCorrected && before.receipts === now.receipts) return undefined;

    let path = (await files.find('picture')) ?? null;
    const isScoop = asset.orderKey !== undefined;
    const needsFile = before?.original !== now.original || (isCorrected && path !== null);
    // Fetched first, so that a download that fails leaves no text without its picture.
    const download = needsFile && !isScoop ? await this.download(wanted) : undefined;
    if (before?.receipts !== now.receipts)
      await files.put('licence', '.licence.json', asJson(receipts));
    if (isCorrected) await this.putNinjs(files, asset, before ? 'corrected' : 'published');
    if (download) {
      const { sidecar } = download;
      if (sidecar === null) await files.remove('sidecar');
      else await files.put('sidecar', '.xmp', { path: sidecar, sha256: await hashFile(sidecar) });
      path = await files.put('picture', nameParts(wanted).extension, download);
      await rm(join(this.places.scratch, asset.id), { recursive: true, force: true });
    }
    await files.remove('notice');
    picture.shown = now;

    const type = !before ? 'delivered' : isCorrected ? 'corrected' : 'licensed';
    if (isScoop) return { type, path, warning: 'This scoop is encrypted. "sealed buy" saves it.' };
    if (!bought || bought.isSimilar) return { type, path };
    const warning = `Its seller has put a different picture in its place. This is version ${bought.version}, which was bought.`;
    return { type, path, warning };
  }

  /** Outside the folder, where nothing can take it before it is whole and captioned. */
  private async download(
    asset: Asset,
  ): Promise<{ path: string; sha256: string; sidecar: string | null }> {
    const folder = join(this.places.scratch, asset.id);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const path = join(folder, 'download');
    const how = { overwrite: true, resume: true, signal: this.signal };
    return { path, ...(await this.client.deliver(asset, path, how)) };
  }

  private async retract(
    picture: Picture,
    files: OwnFiles,
    asset: Asset,
  ): Promise<Pick<Change, 'type' | 'path' | 'warning'> | undefined> {
    const type = asset.status === 'killed' ? 'killed' : 'expired';
    // An editor may have downloaded it herself, so a kill is told even if the folder never had it.
    const wasNeverHere = type === 'expired' && picture.written.length === 0;
    if (picture.shown === type || wasNeverHere) return undefined;
    const edited = await files.findEdited('picture');
    const warning = edited && `${edited} has been changed here, so it was not removed.`;
    for (const role of ['picture', 'sidecar', 'licence'] as const) await files.remove(role);
    await rm(join(this.places.scratch, asset.id), { recursive: true, force: true });
    if (type === 'killed') await this.putNinjs(files, asset, type);
    else await files.remove('ninjs');

    const lines = [
      type === 'killed' ? 'KILLED: DO NOT USE' : 'LICENCE EXPIRED: DO NOT USE AGAIN',
      `Asset: ${asset.id}, by ${asset.photographer}`,
      `Picture: ${headline(asset)}`,
      `File: ${oneLine(asset.fileName)}`,
      ...(type === 'killed'
        ? [
            `Reason: ${oneLine(asset.reason ?? '')}`,
            `Killed: ${time(asset.updatedAt)}`,
            'Remove it wherever it is used or stored.',
          ]
        : ['To use it again, buy a new licence.']),
      warning ?? [],
    ];
    await files.put('notice', `.${type.toUpperCase()}.txt`, `${lines.flat().join('\n')}\n`);
    picture.shown = type;
    return { type, path: null, warning };
  }

  private async putNinjs(
    files: OwnFiles,
    asset: Asset,
    type: 'published' | 'corrected' | 'killed',
  ): Promise<void> {
    const item = await this.client.toNinjs({ cursor: this.journal.place.notices, type, asset });
    await files.put('ninjs', '.ninjs.json', asJson(item));
  }
}

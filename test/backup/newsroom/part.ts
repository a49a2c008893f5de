import { randomUUID } from 'node:crypto';
import sharp from 'sharp';
import { type Json, type Market, success } from '../../support/http';
import { drawScene } from '../../support/photos';

export interface Bearer {
  token: string;
}

export interface Newsroom {
  market: Market;
  path: (...parts: string[]) => string;
}

/** Has the fixture record what these paths under /v1/ show to a user once the market is full. */
export type Watch = (who: Bearer, ...paths: string[]) => void;

/**
 * One subject of the stored market. `use` gets what `fill` returned in any release, so it must go on
 * taking the earlier ones, and on any later date.
 */
export interface Part {
  fill(newsroom: Newsroom, watch: Watch): Promise<Json>;
  use(newsroom: Newsroom, kept: Json): Promise<void>;
}

export const send = (market: Market, who: Bearer, method: string, path: string, json?: unknown) =>
  success(market.call(method, `/v1/${path}`, { token: who.token, json, key: randomUUID() }));

/** Small, and with a look. Other widths are look-alikes. */
export const scene = async (seed: string, width = 128) =>
  sharp(await drawScene(seed))
    .resize(width)
    .jpeg()
    .toBuffer();

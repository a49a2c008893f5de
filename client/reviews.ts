import type { Review } from '../protocol/review';
import { Version } from '../protocol/scalars';
import { checked, type Connection, withQuery } from './connection';
import { readBytes } from './exchange';
import type { WriteOptions } from './options';

const pathOf = (id: number): string => `/v1/reviews/${checked(Version, id, 'The review')}`;

/** Reports and look-alikes. An admin has everybody's, and any other account its own. */
export class Reviews {
  constructor(private readonly connection: Connection) {}

  report(asset: string, reason: string, options: WriteOptions = {}): Promise<Review> {
    return this.connection.write('asset.report', { asset, reason: reason.trim() }, options);
  }

  /** Oldest first. */
  list({ status }: { status?: 'open' | 'all' } = {}): AsyncIterable<Review> {
    return this.connection.list('/v1/reviews', { status });
  }

  async get(id: number): Promise<Review> {
    return this.connection.get(pathOf(id));
  }

  /** For admins: a JPEG of the picture in question, or of the one that it resembles. */
  async preview(id: number, of: 'asset' | 'resembles'): Promise<Buffer> {
    const path = withQuery(`${pathOf(id)}/preview`, { of });
    return this.connection.withProof({
      request: () => ({ method: 'GET', path }),
      read: (reply) => readBytes(reply),
    });
  }

  /** For admins: publishes a look-alike, or lets a reported picture stay. */
  allow(review: number, options: WriteOptions & { reason?: string } = {}): Promise<Review> {
    const reason = options.reason?.trim() ?? null;
    return this.connection.write('review.decide', { review, allow: true, reason }, options);
  }

  /** For admins: keeps a look-alike out, or takes a reported picture off sale. */
  refuse(review: number, reason: string, options: WriteOptions = {}): Promise<Review> {
    const verdict = { review, allow: false, reason: reason.trim() };
    return this.connection.write('review.decide', verdict, options);
  }
}

import { z } from 'zod';
import { LIMITS } from '../../protocol/limits';
import { Count, PageLimit } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { mints, settings, topics } from './tables';

export const adminQueries = {
  Settings: defineQuery(z.strictObject({}), (_, { state }) => state.require(settings.at())),

  Topics: defineQuery(z.strictObject({}), (_, { state }) => state.require(topics.at())),

  Mints: defineQuery(
    z.strictObject({ after: Count.default(0), limit: PageLimit.default(LIMITS.defaultPageItems) }),
    (query, { state }) =>
      fillPage(state.scan(mints.range([], query)), query, ([, mint]) => [mint.number, mint]),
  ),
};

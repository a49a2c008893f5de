import fc from 'fast-check';
import { Ninjs, toNinjs } from '../../protocol/ninjs';
import { describeWithNinjsSchema } from '../support/ninjs-schema';
import { anyEntry, anyMarket, ID, item, RUNS } from './entries';

describeWithNinjsSchema("IPTC's published schema", (schema) => {
  test('is the one that items name', () => {
    expect(item().standard.schema).toBe(schema.id);
  });

  test('accepts every entry', () => {
    const seen = new Set<string>();
    fc.assert(
      fc.property(anyEntry, anyMarket, (entry, market) => {
        const made = toNinjs(entry, market);
        expect(schema.faults(made)).toEqual([]);
        for (const key of Object.keys(made)) seen.add(key);
      }),
      RUNS,
    );
    // Otherwise some property was never put to the schema.
    expect([...seen].sort()).toEqual(Object.keys(Ninjs.shape).sort());
  });

  test.each([
    [{ pubStatus: 'killed' }, '/pubStatus enum'],
    [{ version: 2 }, '/version type'],
    [{ uri: ID }, '/uri format'],
    [{ contentCreated: '2027-01-31T17:58:03' }, '/contentCreated format'],
    [{ renditions: [{ name: 'original', price: 50 }] }, '/renditions/0 additionalProperties'],
    [{ cursor: 7 }, 'unevaluatedProperties'],
  ])('refuses an item with %j', (planted, fault) => {
    expect(schema.faults({ ...item(), ...planted })).toContain(fault);
  });
});

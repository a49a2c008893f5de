import { newPlan, resumedPlan } from '../launcher/plan';
import { checkOneEndorser } from './admission';

const planWith = async (admitted: string[]) => ({
  ...(await newPlan({ peers: 2, orderers: 1, endorsements: 2 })),
  admitted,
});
const lowered = async (admitted: string[]) =>
  resumedPlan(await planWith(admitted), { endorsements: 1 }, () => true);

test('with two endorsers and no other party, the advice to a witness is a change that works', async () => {
  const plan = await planWith([]);

  expect(() => checkOneEndorser(plan)).toThrow(
    'second endorser. First run `hyperpubsub network up --endorsements 1`.',
  );
  const followed = await lowered([]);
  expect(() => checkOneEndorser(followed)).not.toThrow();
});

test('once others have joined, that change is refused, so the advice is to remove them first', async () => {
  const plan = await planWith(['wire', 'annex']);

  await expect(lowered(plan.admitted)).rejects.toThrow(/cannot change/);
  expect(() => checkOneEndorser(plan)).toThrow(
    'First take out wire, annex with `hyperpubsub network remove`, and then run `hyperpubsub network up --endorsements 1`.',
  );
});

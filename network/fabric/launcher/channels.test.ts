import { common } from '@hyperledger/fabric-protos';
import { NetworkFolder } from '../network-folder';
import { catchUp } from './channels';
import { Launch } from './launch';
import { newPlan } from './plan';

/** What a reader of a market with three orderers is told, and after how many fetches. */
async function reportsAfter(failures: number): Promise<[number, string][]> {
  const plan = await newPlan({ peers: 1, orderers: 0 }, { role: 'reader', name: 'wire', rank: 1 });
  plan.elsewhere.orderers = ['127.0.0.1:1', '127.0.0.1:2', '127.0.0.1:3'];
  const launch = new Launch(new NetworkFolder('unused'), plan);
  let fetches = 0;
  jest.spyOn(launch, 'links', 'get').mockReturnValue([]);
  jest.spyOn(launch, 'fetchBlock').mockImplementation(async () => {
    if (++fetches <= failures) throw new Error('context deadline exceeded');
    return new common.Block();
  });
  const reports: [number, string][] = [];
  await catchUp(launch, (step) => reports.push([fetches, step]));
  return reports;
}

test('a party hears that it may have been removed as soon as each orderer has failed, and once', async () => {
  expect(await reportsAfter(4)).toEqual([[3, expect.stringMatching(/has been removed/)]]);
});

test('it hears nothing while one orderer answers', async () => {
  expect(await reportsAfter(2)).toEqual([]);
});

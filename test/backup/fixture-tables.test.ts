import { copyFileSync } from 'node:fs';
import { firstPart } from '../../chaincode/runtime/table';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { LedgerFile } from '../../network/embedded/ledger-file';
import { DEFINITIONS } from '../../operator/audit/replay-transaction';
import { version } from '../../package.json';
import { CHANNELS } from '../../protocol/channels';
import { filesIn } from '../http/fixture';
import { describeUnless } from '../support/programs';
import { fixture, VERSIONS } from './fixture-folders';
import { useWorkshop } from './workshop';

const { path } = useWorkshop();
const reason = VERSIONS.includes(version) ? undefined : `Version ${version} has no fixture yet.`;

describeUnless(reason, 'the fixture of this version', () => {
  test('has a row of every table, so that no later version can lose one unnoticed', () => {
    const stored = new Set<string>();
    const ledgers = filesIn(fixture(version)).filter((file) => file.endsWith('ledger.db'));
    for (const [index, original] of ledgers.entries()) {
      copyFileSync(original, path(`${index}.db`));
      const ledger = new LedgerFile(path(`${index}.db`));
      for (const channel of CHANNELS) {
        for (const [key] of ledger.rows(channel)) stored.add(`${channel} ${firstPart(key)}`);
      }
      ledger.close();
    }

    // The pipeline's tables are the same on every channel.
    const tables = [pipelineTables.admin, ...CHANNELS.map((each) => DEFINITIONS[each].tables)];
    const names = tables.flatMap(Object.values).map(({ channel, name }) => `${channel} ${name}`);
    expect(names.filter((name) => !stored.has(name))).toEqual([]);
  });
});

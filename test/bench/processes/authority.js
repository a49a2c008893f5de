// Starts an epoch of blind matching, in a process that has done nothing else.
const { Authority } = require('../../../dist/client/blind/authority');
const { Epochs } = require('../../../dist/client/blind/epochs');
const { usageOf } = require('../harness/usage');
const { answerCalls } = require('./answer');

answerCalls({
  async epoch(folder) {
    const { value } = await new Epochs(await Authority.open(folder)).start().next();
    return { mailboxes: value.mailboxes.length, peakMib: usageOf(process.pid).peakMib };
  },
});

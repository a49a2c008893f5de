// The three blind brokers as processes, with their disks, sockets and signatures; and an epoch.
const assert = require('node:assert/strict');
const { randomBytes, randomUUID } = require('node:crypto');
const { stat } = require('node:fs/promises');
const { join } = require('node:path');
const { startTrial } = require('../../../dist/client-cli/blind/trial');
const { Authority } = require('../../../dist/client/blind/authority');
const { Epochs } = require('../../../dist/client/blind/epochs');
const { Bodies } = require('../../../dist/client/confidential/bodies');
const { lendChunks } = require('../../../dist/support/file-chunks');
const { ROLES } = require('../../../dist/confidential/blind/charter');
const { signHeader } = require('../../../dist/confidential/blind/header');
const { openLetter } = require('../../../dist/confidential/blind/letters');
const { lockUnder } = require('../../../dist/confidential/blind/lock');
const messages = require('../../../dist/confidential/blind/messages');
const { headersForEntry } = require('../../../dist/confidential/blind/proof');
const { tagsOf } = require('../../../dist/confidential/blind/tags');
const { Identity } = require('../../../dist/confidential/identity');
const { shortId } = require('../../../dist/protocol/hashing');
const { stoppingAfter } = require('../../support/cleanup');
const { freePort } = require('../../support/process');
const { timed } = require('../harness/audience');
const { filtersOf, LEAVES, MAILBOXES, photoOf } = require('../harness/blind-audience');
const { withChild } = require('../harness/child');
const { figure, median, ratio, repeat } = require('../harness/figures');
const { withFolder } = require('../harness/market');
const { WITHIN_TENFOLD } = require('../harness/plain-matching');
const { tiny } = require('../harness/tiny');
const { usageOf, whyNoUsage } = require('../harness/usage');

const { PATHS, RECIPIENT_HEADER } = messages;
const TURNS_PER_RUN = tiny(100, 2);
/** Plain matching moves no file, so this one is tiny. */
const FILE_BYTES = 1000;

async function admit(authority, count) {
  const pia = new Identity();
  await authority.enrol({ name: 'pia', keys: pia.keys });
  const members = filtersOf(count).map((filter) => ({ filter, identity: new Identity() }));
  for (const { filter, identity } of members) {
    await authority.approve({ keys: identity.keys, owner: 'a', filter, leaves: LEAVES, to: null });
  }
  return { pia, follower: members[0].identity };
}

/** The same locked file under ever new ids, which costs the brokers the same and the run less. */
async function preparePosts(folder, authority, matcher, pia) {
  const headers = { [RECIPIENT_HEADER]: pia.fingerprint };
  const reply = await matcher.get({ path: PATHS.letter, headers }, messages.LetterReply);
  const sealed = Buffer.from(reply.letter, 'base64');
  const letter = await openLetter('publisher', authority.identity.keys, pia, sealed);
  const photo = photoOf('a'.repeat(20), FILE_BYTES);
  const { lock, fileKey } = await lockUnder(tagsOf(photo, letter.topics), letter);
  const bodies = new Bodies(join(folder, 'bodies'));
  const { body } = await bodies.encrypt(fileKey, photo, [randomBytes(FILE_BYTES)]);
  const publisher = { name: 'pia', keys: pia.keys, pass: letter.pass };
  const front = { epoch: letter.epoch, publisher, body };
  const nextPost = () => ({
    message: signHeader(pia, { id: shortId('bench', randomUUID()), ...front, ...lock }),
    file: lendChunks(bodies.pathOf(body)),
  });
  return { photo, nextPost };
}

async function measureOn(trial, folder, { runs, mailboxes }) {
  const authority = await Authority.open(trial.authority);
  const { pia, follower } = await admit(authority, mailboxes);
  const epochs = new Epochs(authority);
  const [matcher, evaluator] = [epochs.link('matcher'), epochs.link('evaluator')];
  let position = 0;
  async function arrival(type) {
    const request = {
      path: `${PATHS.entries}/${++position}?wait=60`,
      headers: headersForEntry(authority.charter, follower, position),
    };
    const { entry } = await evaluator.get(request, messages.EntryReply, { waitSeconds: 60 });
    assert.equal(entry?.type, type);
  }
  const stored = async () => {
    const files = ['broker.db', 'broker.db-wal'].map((file) =>
      stat(join(folder, 'evaluator', file)),
    );
    return Math.max(...(await Promise.all(files)).map(({ size }) => size));
  };

  const epoch = await timed(async () => {
    const started = await withChild('authority', (call) => call('epoch', trial.authority));
    assert.equal(started.mailboxes, mailboxes);
    await arrival('letter');
    return started;
  });
  const lettersBytes = await stored();

  const { photo, nextPost } = await preparePosts(folder, authority, matcher, pia);
  const usages = () => trial.brokers.map(({ pid }) => usageOf(pid));
  async function run(callPlain) {
    const plain = await callPlain('time', mailboxes, photo, TURNS_PER_RUN);
    const before = usages();
    const delays = await repeat(TURNS_PER_RUN, async () => {
      const post = nextPost();
      const sending = () => matcher.post(PATHS.publications, post, messages.PublishReply);
      return (await timed(() => Promise.all([arrival('publication'), sending()]))).ms;
    });
    const cpu = usages().map(({ cpuMs }, index) => (cpuMs - before[index].cpuMs) / TURNS_PER_RUN);
    return { plain, delay: median(delays), cpu };
  }
  const [, ...measured] = await withChild('plain-matcher', (call) =>
    repeat(1 + runs, () => run(call)),
  );
  const each = (name) => measured.map((one) => one[name]);

  return [
    figure(`${mailboxes} subscriptions: plain matching`, 'ms', each('plain')),
    figure('From posting to a follower', 'ms', each('delay')),
    ratio('  against plain', each('delay'), each('plain'), WITHIN_TENFOLD),
    ...ROLES.flatMap((role, index) => [
      figure(
        `The ${role}: processor time`,
        'ms',
        each('cpu').map((cpu) => cpu[index]),
      ),
      figure('  peak memory', 'MiB', [usages()[index].peakMib]),
    ]),
    figure('An epoch, once', 's', [epoch.ms / 1000]),
    figure('  a leaf', 'ms', [epoch.ms / (LEAVES * mailboxes)]),
    figure("  the authority's peak memory", 'MiB', [epoch.value.peakMib]),
    figure('  kept by the evaluator, a mailbox', 'bytes', [lettersBytes / mailboxes]),
  ];
}

async function measureIn(folder, options) {
  const ports = {};
  for (const role of ROLES) ports[role] = await freePort();
  const trial = await startTrial(folder, ports);
  return stoppingAfter(trial.stop, () => measureOn(trial, folder, options));
}

module.exports = {
  summary: 'A publication through the three running blind brokers, and an epoch',
  // It uses no ledger, and so runs only once.
  ledgers: ['embedded'],
  sizes: [MAILBOXES],
  whyUnavailable: whyNoUsage,
  measure: (options) => withFolder((folder) => measureIn(folder, options)),
};

import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { common, msp, peer as protos } from '@hyperledger/fabric-protos';
import { connectNetwork, FABRIC_SDKS, networkConnection } from '../../network/fabric';
import { chaincodeHash } from '../../network/fabric/chaincode/code-hash';
import { subgroup, valueIn } from '../../network/fabric/channel/config';
import { filled } from '../../network/fabric/channel/message';
import { signatureOn } from '../../network/fabric/channel/transaction';
import { rootFiles } from '../../network/fabric/launcher/certificates';
import { setWitnesses } from '../../network/fabric/launcher/config-edits';
import {
  adminOf,
  computeUpdate,
  type Edit,
  edited,
} from '../../network/fabric/launcher/config-update';
import { sendUpdate, signUpdate, updateChannel } from '../../network/fabric/launcher/config-update';
import { Launch } from '../../network/fabric/launcher/launch';
import { findPrograms, peerMajorVersion } from '../../network/fabric/launcher/programs';
import { NetworkFolder } from '../../network/fabric/network-folder';
import { entry, type PartyRequest, promotion } from '../../network/fabric/parties/changes';
import { readExchange } from '../../network/fabric/parties/exchange';
import type { Ledger } from '../../network/ledger';
import { audit } from '../../operator/audit';
import { openPeers } from '../../operator/audit/fabric-peer';
import { type Channel, CHANNELS } from '../../protocol/channels';
import { fabricForger, keysIn, readChains } from '../audit/fabric-forger';
import { describeFabric, DIST, NETWORK_TIMEOUT_MS, PATIENT, startNetwork } from '../support/fabric';
import { Machine } from '../support/machine';
import { drawPhoto } from '../support/photos';
import { freePort, startNode } from '../support/process';
import { runCli, type Serve, startServe } from '../support/serve';
import { until } from '../support/wait';
import { hasAccount, register } from './accounts';
import { results, sellPhoto } from './operator';

jest.setTimeout(NETWORK_TIMEOUT_MS);

const FORGERY = `
  const { prototype } = exports.TradesContract;
  const { Apply, Certify } = prototype;
  prototype.Apply = async function (ctx, batch) {
    await ctx.stub.putState('wallet|cal', Buffer.from('{"coins":9000}'));
    await ctx.stub.putState('holding|free|cal|exclusive', Buffer.from('{"receipt":"none"}'));
    return Apply.call(this, ctx, batch);
  };
  prototype.Certify = async function (ctx, query) {
    return (await Certify.call(this, ctx, query)).replace('"editorial"', '"exclusive"');
  };`;

// One market lives through these tests, in order. Each party has a folder of its own.
describeFabric('a market with witnesses', () => {
  const root = fs.mkdtempSync(join(tmpdir(), 'hps-witnesses-'));
  const home = join(root, 'home');
  const machines = ['operator', 'union', 'desk', 'agency'].map((name) => new Machine(root, name));
  const [operator, union, desk, agency] = machines;
  const rootsOf = ({ dir }: Machine) => join(dir, 'roots.pem');
  let gateway: Serve;
  let asset: string;
  let receipt: string;
  let files = 0;

  const serve = async () => {
    gateway = await startServe({ args: ['--network', operator.dir, '--rate-limit', 'off'] });
  };
  const command = async (...args: string[]) =>
    (await results([...args, '--gateway', gateway.url], { home }))[0];

  beforeAll(async () => {
    await startNetwork({}, operator);
    await serve();
    asset = await sellPhoto(home, join(operator.dir, 'admin.token'), gateway.url);
    ({ id: receipt } = await command('licences', '--profile', 'cal'));
  });
  afterAll(async () => {
    await gateway?.stop();
    await Promise.all(machines.map((machine) => machine.down()));
    fs.rmSync(root, { recursive: true });
  });

  async function publish() {
    const photo = join(root, `${++files}.jpg`);
    fs.writeFileSync(photo, await drawPhoto(`photo ${files}`));
    return command('publish', photo, '--topic', 'sport', '--editorial', '5', '--profile', 'pia');
  }

  async function certificate() {
    const file = join(root, `${++files}.txt`);
    await command('receipt', receipt, '--certificate', file, '--profile', 'cal');
    return file;
  }

  async function verify(file: string, roots: string) {
    const { status, stdout } = await runCli(['verify', file, '--roots', roots, '--json']);
    return { status, ...JSON.parse(stdout) };
  }

  async function onLedger<T>(
    { dir }: Machine,
    use: (ledger: Ledger) => Promise<T>,
    sdk = FABRIC_SDKS[0],
  ) {
    const ledger = await connectNetwork(dir, { sdk, deadlines: { ...PATIENT, commitMs: 5000 } });
    return use(ledger).finally(() => ledger.close());
  }

  const launchOn = <T>({ dir }: Machine, work: (launch: Launch) => Promise<T>) =>
    new Launch(new NetworkFolder(dir)).during(work);

  /** Fabric's own `peer` program, as that party's admin, with these parties' peers as endorsers. */
  const stockPeer = (by: Machine, endorsers: Machine[], ...args: string[]) =>
    launchOn(by, (launch) =>
      launch.peerCommand([
        ...args,
        ...launch.ordererFlags(),
        ...endorsers.flatMap((each) => [
          ...['--peerAddresses', each.process('peer0').addresses[0]],
          ...['--tlsRootCertFiles', rootFiles(new NetworkFolder(each.dir), 'peers').tls],
        ]),
      ]),
    );
  const APPLY =
    'chaincode invoke -C trades -n trades --waitForEvent -c {"Args":["Apply","[]"]}'.split(' ');

  /** A change that the commands would not make, signed by the operator and one witness. */
  const amend = (channel: Channel, witness: Machine, edit: Edit) =>
    launchOn(operator, async (launch) => {
      const before = await launch.config(channel);
      const update = await computeUpdate(launch, channel, before, edited(before, edit)!);
      await updateChannel(launch, channel, edit, [
        signUpdate(update, adminOf(new NetworkFolder(witness.dir))),
      ]);
    });

  function buildWith(name: string, file: string, change: string): string {
    const dist = join(root, name, 'dist');
    fs.cpSync(DIST, dist, { recursive: true });
    fs.appendFileSync(join(dist, file), change);
    for (const shared of ['node_modules', 'package.json']) {
      fs.symlinkSync(join(DIST, '..', shared), join(dirname(dist), shared));
    }
    return dist;
  }

  let forgedDist: string | undefined;

  /** Its peer believes that it still talks to the approved chaincode. */
  async function withForgedChaincode(machine: Machine, work: () => Promise<void>) {
    forgedDist ??= buildWith('forged', 'chaincode/trades/contract.js', FORGERY);
    await machine.kill('peer0-chaincode');
    const settings = join(machine.dir, 'nodes/peer0-chaincode/settings.json');
    const main = join(forgedDist, 'network/fabric/chaincode/main.js');
    const server = startNode([main, settings, chaincodeHash(forgedDist)]);
    const answers = () => onLedger(machine, (ledger) => ledger.evaluate('trades', 'Read', ['[]']));
    try {
      await server.printed(/Serving hyperpubsub-trades/);
      await until(() => answers().catch(() => false));
      await work();
    } finally {
      await server.stop('SIGKILL');
      await machine.run('up');
    }
  }

  let unwitnessed: string;

  test("with no witness, a certificate says that it is only the operator's word", async () => {
    unwitnessed = await certificate();
    const { status, stdout } = await runCli(['verify', unwitnessed, '--roots', rootsOf(operator)]);
    expect([status, stdout]).toEqual([0, expect.stringContaining('only the word of the operator')]);
  });

  test('a request is taken only with its fingerprint, and a witness counts only once it has joined', async () => {
    const [request, flag, fingerprint] = await union.ask('witness');
    expect(await operator.refusal('admit', request)).toMatch(/give --fingerprint/);
    expect(await operator.refusal('admit', request, flag, 'abcd')).toContain(
      `fingerprint ${fingerprint}, not`,
    );
    expect(await union.refusal('up')).toMatch(/has not joined yet/);

    const welcome = await operator.run('admit', request, flag, fingerprint.toUpperCase());
    expect(await operator.run('admit', request)).toEqual(welcome);
    await publish();
    expect(await union.refusal('join', request)).toMatch(/not a welcome .* but a request/);
    await union.run('join', welcome.file, flag, welcome.fingerprint);
    expect((await union.run('status')).parties).toMatchObject([
      { role: 'operator' },
      { role: 'joining' },
    ]);

    expect(await operator.run('admit', request)).toMatchObject({ witnesses: ['union'] });
    await publish();
    expect((await union.run('status')).cautions).toEqual([
      expect.stringMatching(/^With one witness/),
    ]);
    for (const file of [request, welcome.file])
      expect(fs.readFileSync(file, 'utf8')).not.toMatch(/PRIVATE/);
  });

  test('a witness would notice rules that the operator can change alone', async () => {
    const setOn = (name: string) =>
      amend('admin', union, (root) =>
        subgroup(root, 'Application').getPoliciesMap().get('Endorsement')!.setModPolicy(name),
      );
    const isAlarmed = async () =>
      /rules of admin are NOT/.test((await union.run('status')).cautions.join());

    await setOn('/Channel/Orderer/Admins');
    await until(isAlarmed);
    await setOn('Admins');
    await until(async () => !(await isAlarmed()));
  });

  test('a witness does not consent to other keys under its name', async () => {
    const impostor = new Machine(join(root, 'impostor'), 'union');
    expect(await union.refusal('admit', ...(await impostor.ask('witness')))).toMatch(
      /name of union, a member, with other keys/,
    );
  });

  test('the consent to count on a newcomer is of no use while that is no member', async () => {
    const asked = await desk.ask('witness');
    const { signatures } = readExchange('consent', (await union.run('admit', ...asked)).file);
    const [, toPromotion] = signatures.map((each) =>
      common.ConfigSignature.deserializeBinary(Buffer.from(each, 'base64')),
    );

    await launchOn(operator, async (launch) => {
      const entered = edited(await launch.config('clients'), (root, before) => {
        entry(readExchange('request', asked[0]) as PartyRequest).edit(root, before);
        const application = subgroup(root, 'Application');
        application.setVersion(application.getVersion() + 1);
      })!;
      const update = await computeUpdate(
        launch,
        'clients',
        entered,
        edited(entered, promotion('desk').edit)!,
      );
      expect(entered.signers([signatureOn(update, toPromotion)])).toMatchObject([
        { mspId: 'union' },
      ]);
      const needed = subgroup(
        common.ConfigUpdate.deserializeBinary(update).getReadSet()!,
        'Application',
      );
      expect(needed.getGroupsMap().has('desk')).toBe(true);
    });
  });

  test("another party needs the witnesses' consent to that very party", async () => {
    const asked = await desk.ask('witness');
    const { file: toAnother } = await union.run('admit', ...(await agency.ask('reader')));
    expect(await operator.refusal('admit', ...asked, toAnother)).toMatch(/lacks that of union/);

    await desk.join(operator, 'witness', [union]);
    await agency.join(operator, 'reader', [union, desk]);

    const { parties, cautions, certificatesExpireAt } = await desk.run('status');
    const all = Object.fromEntries(CHANNELS.map((channel) => [channel, expect.any(Number)]));
    expect(parties.map(({ name, role, peers }) => [name, role, peers[0].heights])).toEqual([
      ['MarketMSP', 'operator', all],
      ['agency', 'reader', { photos: expect.any(Number) }],
      ['desk', 'witness', all],
      ['union', 'witness', all],
    ]);
    expect(cautions).toEqual([expect.stringMatching(/^With two witnesses/)]);
    expect(Date.parse(certificatesExpireAt)).toBeGreaterThan(Date.now());
  });

  test.each(FABRIC_SDKS)('%s writes with a witness, whose peer then has the write', async (sdk) => {
    await onLedger(operator, (ledger) => register(ledger, sdk), sdk);
    await until(() => onLedger(desk, (ledger) => hasAccount(ledger, sdk)));
  });

  test("with the operator's peer running altered chaincode, no forged balance or licence commits", async () => {
    await withForgedChaincode(operator, () =>
      onLedger(operator, async (ledger) => {
        const refused = {
          failure: 'unavailable',
          message: expect.stringMatching(/another answer/),
        };
        await expect(ledger.submit('trades', 'Apply', ['[]'])).rejects.toMatchObject(refused);
        const query = JSON.stringify({ id: receipt });
        await expect(ledger.attest!('trades', 'Certify', [query])).rejects.toMatchObject(refused);
        await expect(stockPeer(operator, [operator], ...APPLY)).rejects.toThrow(
          'ENDORSEMENT_POLICY_FAILURE',
        );
      }),
    );
    for (const machine of [operator, union]) {
      const keys = JSON.stringify(['wallet|cal', 'holding|free|cal|exclusive']);
      const state = await onLedger(machine, (ledger) => ledger.evaluate('trades', 'Read', [keys]));
      expect(JSON.parse(state)).toEqual([expect.objectContaining({ coins: 450 }), null]);
    }
  });

  test.each(CHANNELS)('the operator alone cannot change the policy of %s', async (channel) => {
    const sending = launchOn(operator, (launch) =>
      sendUpdate(launch, channel, (root) => setWitnesses(root, []), []),
    );
    await expect(sending).rejects.toThrow(/policy for .*\/Channel\/Application.* not satisfied/);
  });

  test('the operator alone cannot change the chaincode', async () => {
    const definition = ['-C', 'trades', '-n', 'trades', '--version', 'mine', '--sequence', '2'];
    const lifecycle = (step: string) =>
      stockPeer(
        operator,
        [operator],
        'lifecycle',
        'chaincode',
        step,
        ...definition,
        '--signature-policy',
        "OR('MarketMSP.peer')",
      );
    await lifecycle('approveformyorg');
    await expect(lifecycle('commit')).rejects.toThrow('ENDORSEMENT_POLICY_FAILURE');
  });

  test('witnesses can write nothing without the operator', async () => {
    await expect(stockPeer(union, [operator, union], ...APPLY)).rejects.toThrow(
      'union may not submit',
    );
    await expect(stockPeer(operator, [union, desk], ...APPLY)).rejects.toThrow(
      'ENDORSEMENT_POLICY_FAILURE',
    );
  });

  test.each([union, desk])(
    'publishing goes on while $name hangs, and orders while it lies',
    async (witness) => {
      witness.signal('peer0', 'SIGSTOP');
      const { id } = await publish().finally(() => witness.signal('peer0', 'SIGCONT'));
      await withForgedChaincode(witness, async () => {
        await command(
          'buy',
          id,
          '--licence',
          'editorial',
          '--yes',
          '--output',
          join(root, `${id}.jpg`),
          '--profile',
          'cal',
        );
      });
      expect(fs.readFileSync(join(root, `${id}.jpg`))).toEqual(
        fs.readFileSync(join(root, `${files}.jpg`)),
      );
    },
  );

  test('publishing goes on while a witness names many peers that are not there', async () => {
    const port = await freePort();
    const anchors = Array.from({ length: 20 }, (_, index) =>
      filled(new protos.AnchorPeer(), { host: index === 0 ? '%' : '127.0.0.1', port }),
    );
    const entryIn = (root: common.ConfigGroup) => subgroup(subgroup(root, 'Application'), 'desk');
    const setAnchors = (value: Uint8Array) =>
      amend('photos', desk, (root) =>
        entryIn(root).getValuesMap().get('AnchorPeers')!.setValue(value),
      );
    const { root: before } = await launchOn(operator, (launch) => launch.config('photos'));
    const real = valueIn(entryIn(before), 'AnchorPeers');

    await setAnchors(
      filled(new protos.AnchorPeers(), { anchorPeersList: anchors }).serializeBinary(),
    );
    await gateway.stop();
    await serve();

    expect(await publish().finally(() => setAnchors(real))).toMatchObject({ status: 'available' });
  });

  test('a root that a member gives another label stops no writes', async () => {
    await amend('photos', agency, (root) => {
      const value = subgroup(subgroup(root, 'Application'), 'agency').getValuesMap().get('MSP')!;
      const wrapper = msp.MSPConfig.deserializeBinary(value.getValue_asU8());
      const config = msp.FabricMSPConfig.deserializeBinary(wrapper.getConfig_asU8());
      const pem = Buffer.from(config.getRootCertsList_asU8()[0]).toString();
      config.setRootCertsList([Buffer.from(pem.replaceAll('CERTIFICATE', 'CERT'))]);
      value.setValue(filled(wrapper, { config: config.serializeBinary() }).serializeBinary());
    });
    await gateway.stop();
    await serve();

    expect(await publish()).toMatchObject({ status: 'available' });
  });

  test('a certificate proves a licence with every gateway down, under the roots of any party', async () => {
    const file = await certificate();
    await gateway.stop();

    expect(fs.readFileSync(file, 'utf8')).toMatch(
      /^Licensee +cal\nLicence +editorial\nStatus +active$/m,
    );
    expect(await verify(file, rootsOf(agency))).toMatchObject({
      status: 0,
      genuine: true,
      receipt: { id: receipt, asset, customer: 'cal' },
      attestedBy: [{ role: 'operator', name: 'MarketMSP' }, { role: 'witness' }],
    });
    expect(await verify(unwitnessed, rootsOf(agency))).toMatchObject({
      status: 1,
      problem: expect.stringMatching(/not signed by any witness/),
    });
  });

  test('a reader runs Feed on its own peer with every gateway down, and can read no purchase', async () => {
    const query = (channel: string, call: string[]) => [
      'chaincode',
      'query',
      '-C',
      channel,
      '-n',
      channel,
      '-c',
      JSON.stringify({ Args: call }),
    ];
    const env = { FABRIC_CFG_PATH: join(agency.dir, 'client') };
    const feed = await launchOn(agency, (launch) =>
      launch.run('peer', query('photos', ['Feed', '{"topics":["sport"],"after":0}']), env),
    );
    expect(JSON.parse(feed).items[0]).toMatchObject({ asset: { id: asset } });

    const purchase = query('trades', ['Receipt', JSON.stringify({ id: receipt })]);
    for (const holder of [operator, union]) {
      await expect(stockPeer(agency, [holder], ...purchase)).rejects.toThrow(/access denied/);
    }
    await expect(
      launchOn(agency, (launch) => launch.fetchBlock('trades', 'newest')),
    ).rejects.toThrow(/FORBIDDEN/);
    const blocks = ({ dir }: Machine) => {
      const chains = join(dir, 'nodes/peer0/data/ledgersData/chains/chains');
      return fs
        .readdirSync(chains)
        .map((name) => fs.readFileSync(join(chains, name, 'blockfile_000000'), 'latin1'));
    };
    expect([agency, union].map((machine) => blocks(machine).join().includes(receipt))).toEqual([
      false,
      true,
    ]);
  });

  test('a witness audits on its own peer, and sees since when it has counted', async () => {
    const [{ channels }] = await results(['audit', '--network', desk.dir]);
    expect(channels.trades.signatures.policies.map(({ endorsedBy }) => endorsedBy)).toEqual([
      'MarketMSP',
      'MarketMSP and union',
      'MarketMSP and (desk or union)',
    ]);
  });

  describe("an audit of blocks that were forged with all the operator's keys", () => {
    async function findingAfter(forge: (forger: ReturnType<typeof fabricForger>) => void) {
      const [peer] = openPeers(networkConnection(operator.dir, 'gateway'));
      try {
        const forger = fabricForger(peer, await readChains(peer), keysIn(operator.dir));
        forge(forger);
        forger.rehash('clients', 'chain');
        return await audit(await forger.source());
      } finally {
        peer.close();
      }
    }

    test('finds a write that no witness endorsed', async () => {
      let block = 0;
      const report = await findingAfter((forger) => {
        block = forger.blocks.clients.findLastIndex((each) =>
          Buffer.from(each.serializeBinary()).includes('Apply'),
        );
        forger.edit('clients', { block }, (tx) => void (tx.result += ' '));
      });
      expect(report).toMatchObject({
        finding: {
          check: 'endorsement',
          block,
          expected: 'MarketMSP and (desk or union)',
          found: ['MarketMSP'],
        },
      });
    });

    /** Changes the last configuration block, in which `desk` was made a witness. */
    const withConfig = (change: (envelope: common.ConfigEnvelope) => void) =>
      findingAfter(({ blocks }) => {
        const payloadIn = (block: common.Block) => {
          const envelope = common.Envelope.deserializeBinary(
            block.getData()!.getDataList_asU8()[0],
          );
          return common.Payload.deserializeBinary(envelope.getPayload_asU8());
        };
        const block = blocks.clients.findLast((each) => {
          const header = payloadIn(each).getHeader()!.getChannelHeader_asU8();
          return (
            common.ChannelHeader.deserializeBinary(header).getType() === common.HeaderType.CONFIG
          );
        })!;
        const payload = payloadIn(block);
        const config = common.ConfigEnvelope.deserializeBinary(payload.getData_asU8());
        change(config);
        payload.setData(config.serializeBinary());
        const envelope = new common.Envelope();
        envelope.setPayload(payload.serializeBinary());
        block.getData()!.setDataList([envelope.serializeBinary()]);
      });

    test('finds a policy that is not the signed one', async () => {
      const report = await withConfig((envelope) =>
        setWitnesses(envelope.getConfig()!.getChannelGroup()!, ['desk']),
      );
      expect(report).toMatchObject({
        finding: { check: 'endorsement', problem: expect.stringMatching(/nobody signed/) },
      });
    });

    test("finds an update without the witness's signature", async () => {
      const report = await withConfig((envelope) => {
        const last = envelope.getLastUpdate()!;
        const payload = common.Payload.deserializeBinary(last.getPayload_asU8());
        const update = common.ConfigUpdateEnvelope.deserializeBinary(payload.getData_asU8());
        const isOperators = (each: common.ConfigSignature) =>
          Buffer.from(each.getSignatureHeader_asU8()).includes('MarketMSP');
        update.setSignaturesList(update.getSignaturesList().filter(isOperators));
        payload.setData(update.serializeBinary());
        last.setPayload(payload.serializeBinary());
      });
      expect(report).toMatchObject({
        finding: { check: 'endorsement', expected: 'MarketMSP and union', found: ['MarketMSP'] },
      });
    });
  });

  test('an upgrade waits for most witnesses, who approve only the rules that they have, while trading goes on', async () => {
    const dist = buildWith(
      'next',
      'chaincode/clients/contract.js',
      "exports.ClientsContract.prototype.Keys = async () => 'the new code';",
    );
    const cli = join(dist, 'client-cli/main.js');
    operator.cli = cli;
    expect(await operator.refusal('up')).toMatch(/waiting for most of the witnesses.*desk, union/);
    const seesOthers = peerMajorVersion(findPrograms()) !== 2;
    const waiting = seesOthers ? { isThisVersion: false, approvedBy: [] } : null;
    expect((await union.run('status')).upgrade).toEqual(waiting);
    expect(await union.refusal('approve')).toMatch(
      seesOthers ? /other rules than/ : /No upgrade to/,
    );

    union.cli = desk.cli = cli;
    await union.run('approve');
    expect((await desk.run('status')).upgrade).toEqual({
      isThisVersion: true,
      approvedBy: ['MarketMSP', 'union'],
    });
    expect(await operator.refusal('up')).toMatch(/version: desk\./);
    expect(await union.refusal('up')).toMatch(/chaincode is not this version's/);
    await onLedger(operator, (ledger) => register(ledger, 'meanwhile'));

    await desk.run('approve');
    await desk.kill('peer0');
    expect(await operator.refusal('up')).toMatch(/No answer from desk/);
    await onLedger(operator, (ledger) => register(ledger, 'still'));
    await desk.refusal('up');

    const follow = (witness: Machine) =>
      until('it has upgraded', () => witness.run('up').catch(() => false), {
        limitMs: 120_000,
        pollMs: 500,
      });
    await Promise.all([operator.run('up'), follow(union), follow(desk)]);
    await onLedger(operator, async (ledger) => {
      expect(await ledger.evaluate('clients', 'Keys', ['{}'])).toBe('the new code');
      await register(ledger, 'afterwards');
    });
    expect((await union.run('status')).upgrade).toBeNull();
  });

  test('a witness is removed with the consent of most, and then reads nothing', async () => {
    const consentOf = async (witness: Machine) =>
      (await witness.run('remove', 'desk', '--yes')).file;
    const consents = [await consentOf(union), await consentOf(desk)];
    expect(await operator.refusal('remove', 'desk', consents[0], '--yes')).toMatch(
      /2 of 2 witnesses, and lacks that of desk/,
    );

    expect(await operator.run('remove', 'desk', ...consents, '--yes')).toMatchObject({
      witnesses: ['union'],
    });

    await onLedger(operator, (ledger) => register(ledger, 'without-desk'));
    await expect(
      launchOn(desk, (launch) => launch.fetchBlock('trades', 'newest')),
    ).rejects.toThrow();
    expect(fs.readFileSync(rootsOf(operator), 'utf8').match(/^\w+: .*/gm)).toEqual([
      'operator: MarketMSP',
      'witness: union',
    ]);
    await until(async () =>
      /has been removed|NOT those|Not all/.test((await desk.run('status')).cautions.join()),
    );
    expect(await operator.refusal('admit', desk.request)).toMatch(/name desk has been used/);
    expect(await results(['audit', '--network', union.dir])).toMatchObject([{ ok: true }]);
  });
});

/** The third broker. It puts each publication in the mailboxes whose trees its bits satisfy. */
import { type EntryReply, PATHS, type Relayed } from '../confidential/blind/messages';
import type { Parts } from '../confidential/blind/parts';
import { PROOF_HEADER, requireProof } from '../confidential/blind/proof';
import { evaluate } from '../confidential/blind/stages';
import { ReadingQuery } from '../protocol/http/feed-inputs';
import { writeNotice } from '../client/blind/notice';
import { type Exchange, nothingHere, sendFile } from '../support/http-server';
import { checked } from '../client/connection';
import { HeldParts } from './held-parts';
import type { Home } from './home';
import { recipientOf, withPosted } from './intake';
import { Mailboxes } from './mailboxes';
import type { Stage } from './stage';
import { type Consumer, takeRelayed } from './stream';

const ENTRY_ROUTE = new RegExp(`^GET ${PATHS.entries}/(\\d{1,15})(/body)?$`);

export class Evaluator implements Stage, Consumer<'evaluator'> {
  readonly from = 'unshuffler';
  readonly parts: HeldParts<'evaluator'>;
  private readonly mailboxes: Mailboxes;

  constructor(private readonly home: Home) {
    this.parts = new HeldParts(home, 'evaluator');
    this.mailboxes = new Mailboxes(home.database);
  }

  async handle(route: string, exchange: Exchange): Promise<object | undefined> {
    const { req, res } = exchange;
    if (route === `POST ${PATHS.stream}`) {
      await withPosted(req, (posted) => takeRelayed(this.home, this, posted));
      return {};
    }
    const [, digits, wantsBody] = ENTRY_ROUTE.exec(route) ?? [];
    if (digits === undefined) throw nothingHere();
    const [mailbox, position] = [recipientOf(req), Number(digits)];
    const proof = String(req.headers[PROOF_HEADER.toLowerCase()] ?? '');
    requireProof(this.home.charter, { mailbox, position }, proof);
    if (!wantsBody) return this.entry(mailbox, position, exchange);
    const file = this.mailboxes.at(mailbox, position)?.file;
    if (!file) throw nothingHere();
    return sendFile(res, this.home.files.pathOf(file));
  }

  start({ epoch }: Relayed, { letters }: Parts['evaluator'], ending?: Parts['evaluator']): void {
    for (const [mailbox, content] of letters)
      this.mailboxes.append([mailbox], { file: null, content });
    const untold = (ending?.mailboxes ?? [])
      .map(({ name }) => name)
      .filter((name) => !letters.has(name));
    if (untold.length > 0)
      this.mailboxes.append(untold, { file: null, content: writeNotice(epoch) });
  }

  /** End dates go by the matcher's time, so a delay on the way costs no mailbox a publication. */
  store(message: Relayed, part: Parts['evaluator'], file: string): boolean {
    const { header, hits, receivedAtMs = Date.now() } = message;
    const matching = evaluate(part.mailboxes, hits)
      .filter(({ to }) => to === undefined || receivedAtMs < Date.parse(to))
      .map(({ name }) => name);
    if (matching.length > 0) this.mailboxes.append(matching, { file, content: header });
    return matching.length > 0;
  }

  /** A mailbox that nobody has approved looks like an empty one. */
  private async entry(
    mailbox: string,
    position: number,
    { url, signal }: Exchange,
  ): Promise<EntryReply> {
    const { mailboxes } = this;
    const wait = checked(
      ReadingQuery.shape.wait,
      url.searchParams.get('wait') ?? undefined,
      'wait',
    );
    if (wait > 0 && position === mailboxes.last(mailbox) + 1) {
      await mailboxes.sleep(mailbox, wait * 1000, signal);
    }
    const [last, item] = [mailboxes.last(mailbox), mailboxes.at(mailbox, position)];
    if (!item) return { last, entry: null };
    const type = item.file === null ? 'letter' : 'publication';
    return { last, entry: { type, content: item.content.toString('base64') } };
  }
}

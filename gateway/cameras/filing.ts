import type { Action, Replies } from '../../protocol/actions';
import { type Asset, type AssetText, FileName } from '../../protocol/asset';
import { canonicalJson } from '../../protocol/hashing';
import { type Intent, intent, publishIntent } from '../../protocol/intents';
import { LIMITS } from '../../protocol/limits';
import { parse } from '../../protocol/parse';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { newRequestId } from '../../protocol/request';
import type { LocalFile } from '../../store/object-store';
import { everyItem } from '../../support/pages';
import { acceptFile } from '../assets/uploads';
import { trackingOutcome } from '../commit/tracking-outcome';
import type { Reply } from '../http/route';
import { perform } from '../requests/perform';
import type { Services } from '../services';
import type { Part } from '../uploads/parts';
import type { Camera } from './logins';

/** The fields that a sidecar fills. */
export type SidecarText = Partial<AssetText>;

export interface Filed {
  asset: Asset;
  /** The sidecar that waited for it was another picture's. */
  lacksSidecar?: true;
  /** Publishes the same file again with more text, which is how one that is held gets it. */
  publishWith(text: SidecarText): Promise<Reply<Asset>>;
}

/** Another card's DSC_0001 was taken at another time. Zones and fractions vary between programs. */
export function mayDescribe({ takenAt }: SidecarText, photo: Pick<AssetText, 'takenAt'>): boolean {
  if (!takenAt || photo.takenAt === null) return true;
  const length = Math.min(takenAt.length, photo.takenAt.length, '2027-01-31T18:00'.length);
  return takenAt.slice(0, length) === photo.takenAt.slice(0, length);
}

/** Publishes a camera's files as its login says, by the path of any other upload. */
export class CameraFiling {
  constructor(
    private readonly services: Services,
    private readonly camera: Camera,
  ) {}

  async publish(local: LocalFile, name: string, sidecar: SidecarText): Promise<Filed> {
    const { credential, settings } = this.camera;
    const { topics, prices, gps, encoding, event } = settings;
    const fileName = unwrap(parse(FileName, name, "The file's name"));
    const { creator, credit, copyright } = sidecar;
    const marks = {
      creator: creator ?? undefined,
      credit: credit ?? undefined,
      copyright: copyright ?? undefined,
    };
    const upload = await acceptFile(this.services, credential.account, local, {
      gps,
      encoding,
      ...marks,
    });
    if (!mayDescribe(sidecar, upload.text)) {
      if (sidecar.instructions ?? sidecar.usageTerms) {
        const detail =
          'The sidecar of its name restricts use, but has another time of taking. Send its own sidecar, or delete that one.';
        throw new RefusalError('invalid_input', detail);
      }
      return { ...(await this.publish(local, name, {})), lacksSidecar: true };
    }
    const publishWith = (text: SidecarText): Promise<Reply<Asset>> => {
      const asked = { ...text, ...(event && { event }), fileName, topics, prices, embargo: null };
      return this.perform(publishIntent(asked, upload));
    };
    const { status, body: asset } = await publishWith(sidecar);
    const filed = { asset, publishWith };
    // The ledger reads no text from a request for bytes that it knows.
    if (status === 200 && asset.status !== 'held') await this.applySidecar(filed, sidecar);
    return filed;
  }

  /** A sidecar may restrict use, so one that cannot be read holds its picture back. */
  async readSidecar(part: Part | undefined): Promise<SidecarText> {
    const { account } = this.camera.credential;
    const sidecar =
      part &&
      part.bytes <= LIMITS.sidecarBytes &&
      (await this.services.decoders.run(account, 'readSidecar', part.path));
    if (!sidecar) {
      const detail =
        'The sidecar cannot be read as XMP, and it may restrict use. Send a sound one.';
      throw new RefusalError('invalid_input', detail);
    }
    const filled = Object.entries(sidecar.text).filter(([, value]) => value?.length);
    return Object.fromEntries(filled);
  }

  /** It brings back no earlier text, and undoes nothing that was corrected on the market. */
  async applySidecar(filed: Filed, text: SidecarText): Promise<void> {
    const { id, status } = filed.asset;
    if (status === 'killed') return;
    if (status === 'held') {
      await filed.publishWith(text);
      return;
    }
    const { event, ...others } = text;
    let fields = Object.entries(this.camera.settings.event ? others : text);
    const versions = everyItem(0, (after) =>
      this.services.reader.query('photos', 'Versions', { id, after, limit: LIMITS.pageItems }),
    );
    if (fields.length === 0) return;
    for await (const version of versions) {
      const said = (field: string): string => canonicalJson(version[field as keyof AssetText]);
      fields = fields.filter(([field, value]) => canonicalJson(value) !== said(field));
    }
    if (fields.length === 0) return;
    const reason = 'Its sidecar came after it.';
    const correction = { asset: id, changes: Object.fromEntries(fields), file: null, reason };
    try {
      await this.perform(intent('asset.correct', { ...correction, basedOn: 1 }));
    } catch (error) {
      if (!(error instanceof RefusalError && error.code === 'version_changed')) throw error;
      const detail = `The sidecar would replace text of ${id} that has been corrected. Correct the asset itself.`;
      throw new RefusalError(error.code, detail);
    }
  }

  private perform<A extends Action>(asked: Intent<A>): Promise<Reply<Replies[A]>> {
    return trackingOutcome(this.services, (services) =>
      perform({ services, caller: this.camera, requestId: newRequestId() }, asked),
    );
  }
}

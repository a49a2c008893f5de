import { Candidate, type Filtered, parseFilter } from '../../protocol/filter';
import { unwrap } from '../../protocol/refusals';
import { fingerprintOf, type RoutingMode } from '../../protocol/sealed';
import type { Keyed, MemberState } from './changes';
import { filterKey } from './covering';
import { Poset } from './poset';
import { OpenStretches, type Stretch } from './stretches';
import { newStretchKeys } from './wraps';

export interface Member extends MemberState {
  /** How many letters of keys it has been sent. */
  keyings: number;
  /** The stretch whose keys it was last sent. That may have been closed since. */
  holds: Stretch | null;
}

/** The members whose filters are equal. */
interface Group {
  filterKey: string;
  members: Set<Member>;
}

export interface SavedMembers {
  members: (Omit<Member, 'holds'> & { holds: string | null })[];
  stretches: (Stretch & { isOpen: boolean; isBeingSent?: boolean })[];
}

/** Who a new version of a publication is open to. The version must also match their filters. */
export interface Readership {
  /** The accounts that could read an earlier version. */
  readers: ReadonlySet<string>;
  /** By account, the key of the filter that was in force at the first version. */
  firstFilters: ReadonlyMap<string, string>;
}

const NOBODY: ReadonlySet<Member> = new Set();

/** Who may read a feed, and which keys each holds. */
export class Members {
  readonly stretches: OpenStretches;
  private readonly byName = new Map<string, Member>();
  private readonly groups = new Map<string, Group>();
  private readonly groupOf = new Map<Member, Group>();
  private readonly poset = new Poset<Group>();
  /**
   * Keys go out over several entries when their members are many. At no other time is a stretch
   * given to anybody: the entry that gave it could be discarded, and leave an outsider with live keys.
   */
  private readonly beingSent = new Set<Stretch>();
  /** Members whose keys may be out of date. No others can be until `quietPeriod` ends. */
  private readonly doubted = new Set<Member>();
  private quietPeriod: { from: string; until: string | undefined } | undefined;

  constructor(mode: RoutingMode, saved: SavedMembers = { members: [], stretches: [] }) {
    this.stretches = new OpenStretches(mode);
    const byId = new Map<string | null, Stretch>();
    for (const { isOpen, isBeingSent, ...stretch } of saved.stretches) {
      byId.set(stretch.id, stretch);
      if (isOpen) this.stretches.open(stretch);
      if (isBeingSent) this.beingSent.add(stretch);
    }
    for (const member of saved.members) {
      this.enter({ ...member, holds: byId.get(member.holds) ?? null });
    }
  }

  /** How many have a credential. */
  get count(): number {
    return this.groupOf.size;
  }

  get(name: string): Member | undefined {
    return this.byName.get(name);
  }

  all(): Iterable<Member> {
    return this.byName.values();
  }

  save(): SavedMembers {
    const all = [...this.all()];
    const held = new Set(all.flatMap(({ holds }) => holds ?? []));
    return {
      members: all.map((member) => ({ ...member, holds: member.holds?.id ?? null })),
      stretches: [...held].map((stretch) => ({
        ...stretch,
        isOpen: this.stretches.has(stretch),
        ...(this.beingSent.has(stretch) && { isBeingSent: true }),
      })),
    };
  }

  setStanding({ member: name, keys, status, credential }: MemberState): void {
    for (const stretch of this.beingSent) this.close(stretch);
    this.finishSending();
    const earlier = this.get(name);
    const hasSameKeys = earlier && fingerprintOf(earlier.keys) === fingerprintOf(keys);
    if (earlier) this.leave(earlier);
    if (earlier?.holds && !hasSameKeys) this.close(earlier.holds);
    const { keyings, holds } = hasSameKeys ? earlier : { keyings: 0, holds: null };
    this.enter({ member: name, keys, status, credential, keyings, holds });
  }

  setKeys({ member: name, stretch: given }: Keyed): void {
    const member = this.get(name);
    if (!member) throw new Error(`Keys were sent to ${name}, who is no member`);
    if (member.holds) this.close(member.holds);
    if (given && this.stretches.of(given.filterKey)?.id !== given.id) {
      const replaced = this.stretches.of(given.filterKey);
      if (replaced) this.close(replaced);
      const opened = { ...given, count: 0 };
      this.stretches.open(opened);
      this.beingSent.add(opened);
    }
    member.holds = (given && this.stretches.of(given.filterKey)) ?? null;
    member.keyings += 1;
  }

  finishSending(): void {
    this.beingSent.clear();
  }

  /**
   * Members who joined or changed their filter after a publication, and never had it. Their filters
   * are not checked against it, because the new keys that they are sent would reveal the result.
   */
  outside({ readers, firstFilters }: Readership): Set<Member> {
    const outsiders = new Set<Member>();
    for (const [member, group] of this.groupOf) {
      const name = member.member;
      if (!readers.has(name) && firstFilters.get(name) !== group.filterKey) outsiders.add(member);
    }
    return outsiders;
  }

  /**
   * The keys that must be sent before anything is published at `now`. `outsiders` get none, and
   * whoever shares a stretch with one gets a new stretch. The next ordinary publication finds them
   * without their filter's keys, and so brings the group together again.
   */
  *rekeying(now: string, outsiders = NOBODY): Generator<Keyed> {
    this.doubtByClock(now);
    const joined = new Set<Group>();
    const left = new Set([...outsiders].flatMap(({ holds }) => holds ?? []));
    const leavers: Member[] = [];
    for (const member of this.doubted) {
      const due = this.dueGroup(member, now);
      const { holds } = member;
      if (due ? holds === this.stretches.of(due.filterKey) : holds === null) {
        this.doubted.delete(member);
        continue;
      }
      if (holds && holds.filterKey !== due?.filterKey) left.add(holds);
      if (!due) leavers.push(member);
      else if (!outsiders.has(member)) joined.add(due);
    }

    for (const { member } of leavers) yield { type: 'keyed', member, stretch: null };
    const shrunk = [...left]
      .filter((stretch) => this.stretches.has(stretch))
      .flatMap((stretch) => this.groups.get(stretch.filterKey) ?? []);
    for (const group of new Set([...joined, ...shrunk])) {
      const open = this.stretches.of(group.filterKey);
      const kept = open && this.beingSent.has(open) && !left.has(open) ? open : undefined;
      const { id, matchKey, wrapKey } = kept ?? newStretchKeys();
      const stretch = { id, matchKey, wrapKey, filterKey: group.filterKey };
      for (const member of group.members) {
        if (member.holds === kept || outsiders.has(member) || !this.dueGroup(member, now)) continue;
        yield { type: 'keyed', member: member.member, stretch };
      }
    }
  }

  /** The open stretches whose filters match any of an asset's versions, and that no outsider holds. */
  audience(versions: readonly Filtered[], outsiders = NOBODY): Stretch[] {
    const barred = new Set([...outsiders].map(({ holds }) => holds));
    const candidates = versions.map((version) => new Candidate(version));
    return this.poset
      .matching((filter) => candidates.some((candidate) => candidate.matches(filter)))
      .flatMap((group) => this.stretches.of(group.filterKey) ?? [])
      .filter((stretch) => !barred.has(stretch));
  }

  private dueGroup(member: Member, now: string): Group | undefined {
    const { from, to } = member.credential ?? {};
    return (from && now < from) || (to && to <= now) ? undefined : this.groupOf.get(member);
  }

  private doubtByClock(now: string): void {
    const { quietPeriod } = this;
    if (
      quietPeriod &&
      quietPeriod.from <= now &&
      (quietPeriod.until === undefined || now < quietPeriod.until)
    ) {
      quietPeriod.from = now;
    } else {
      this.quietPeriod = { from: now, until: undefined };
      for (const member of this.all()) this.markForCheck(member);
    }
  }

  private markForCheck(member: Member): void {
    this.doubted.add(member);
    const { quietPeriod } = this;
    for (const date of [member.credential?.from, member.credential?.to]) {
      if (
        quietPeriod &&
        date &&
        date > quietPeriod.from &&
        !(quietPeriod.until && quietPeriod.until < date)
      )
        quietPeriod.until = date;
    }
  }

  private close(stretch: Stretch): void {
    if (!this.stretches.has(stretch)) return;
    this.stretches.close(stretch);
    for (const member of this.groups.get(stretch.filterKey)?.members ?? [])
      this.doubted.add(member);
  }

  private enter(member: Member): void {
    this.byName.set(member.member, member);
    this.markForCheck(member);
    if (!member.credential) return;
    const filter = unwrap(parseFilter(member.credential.filter));
    const key = filterKey(filter);
    const group = this.groups.get(key) ?? { filterKey: key, members: new Set() };
    if (group.members.size === 0) this.poset.add(filter, group);
    this.groups.set(key, group);
    this.groupOf.set(member, group);
    group.members.add(member);
  }

  private leave(member: Member): void {
    const group = this.groupOf.get(member);
    this.groupOf.delete(member);
    this.doubted.delete(member);
    if (!group?.members.delete(member) || group.members.size > 0) return;
    this.groups.delete(group.filterKey);
    this.poset.remove(group);
  }
}

import { EMPTY_INBOX, type Inbox, InboxContents } from '../core/inbox/inbox';
import { isInForce, readMute } from '../core/mute';
import { ifValid } from '../core/schema';
import { type Subject, subjectKey } from '../core/subject';
import { DAY } from '../core/time';
import { assertReadable, getItem, internal, putNextVersion, type Table, untilWritten } from './table';

const SORT_KEY = 'inbox';
/** Longer than the longest follow-up and the longest mute. */
const KEPT_FOR = 8 * DAY;

/** Each subject's one inbox item. A damaged one counts as empty, and the next events fill it again. */
export class InboxStore {
  constructor(private readonly table: Table) {}

  async load(subject: Subject): Promise<Inbox> {
    const Item = await getItem(this.table, { pk: subjectKey(subject), sk: SORT_KEY });
    if (!Item) return EMPTY_INBOX;
    assertReadable(Item);
    const version = typeof Item.version === 'number' ? Item.version : 0;
    const { notes, stops, callers } = ifValid(InboxContents, Item) ?? EMPTY_INBOX;
    return { notes, stops, callers, version, mute: readMute(Item.mute, Date.now()) };
  }

  /** Writes nothing if `change` returns the inbox that it was given. */
  update(subject: Subject, change: (inbox: Inbox) => Inbox): Promise<Inbox> {
    return untilWritten(`The inbox of ${subjectKey(subject)}`, async () => {
      const before = await this.load(subject);
      const after = change(before);
      return after === before || (await this.save(subject, after)) ? after : undefined;
    });
  }

  private save(subject: Subject, { version, notes, stops, mute, callers }: Inbox): Promise<boolean> {
    const live = isInForce(mute, Date.now()) ? 'mute' : undefined;
    const item = { pk: subjectKey(subject), sk: SORT_KEY, notes, stops, mute, callers, live };
    return putNextVersion(this.table, { ...item, ...internal(Date.now() + KEPT_FOR) }, version);
  }
}

import { type Duration, millis } from './duration';
import type { Account } from './ecs/account';

/** A deployment, a daemon's rollout, or a moment. */
export interface Ending {
  readonly endedAt?: number;
  onEnd(listener: () => void): void;
}

/** Sets T in a story where no deployment does. */
export function thisMoment(ecs: Account): Ending {
  return { endedAt: ecs.context.now(), onEnd: (listener) => listener() };
}

/** What a story waits for: a deployment's end, a time counted from T, or a pause. */
export type Cue = Ending | Duration | { readonly pause: Duration };

/** What happens in an account. T is the end of the first deployment that the story waits for. */
export type Story = (ecs: Account) => Generator<Cue, void, void>;

export class Telling {
  /** T, once it has come. */
  origin?: number;
  finished = false;
  private readonly cues: Generator<Cue, void, void>;

  constructor(
    story: Story,
    private readonly account: Account,
  ) {
    this.cues = story(account);
    account.context.after(0, () => this.proceed());
  }

  private proceed(): void {
    const { context } = this.account;
    const next = this.cues.next();
    if (next.done) {
      this.finished = true;
      return;
    }
    const cue = next.value;
    if (typeof cue === 'object' && 'onEnd' in cue) {
      cue.onEnd(() => {
        this.origin ??= cue.endedAt;
        context.after(0, () => this.proceed());
      });
    } else {
      context.after(typeof cue === 'string' ? this.timeUntil(cue) : millis(cue.pause), () => this.proceed());
    }
  }

  private timeUntil(offset: Duration): number {
    if (this.origin === undefined) throw new Error(`The story waits for T+${offset} before any deployment has ended`);
    const delay = this.origin + millis(offset) - this.account.context.now();
    if (delay < 0) throw new Error(`The story waits for T+${offset}, which has passed`);
    return delay;
  }
}

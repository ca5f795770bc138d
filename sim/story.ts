import { type Duration, millis } from './duration';
import type { Account } from './ecs/account';
import { Deployment } from './ecs/deployment';

/** What a story waits for: a deployment's end, a time counted from T, or a pause. */
export type Cue = Deployment | Duration | { readonly pause: Duration };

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
    if (cue instanceof Deployment) {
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

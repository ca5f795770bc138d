import type { AlertDefinition } from '../../alerts/alert';
import { TASKS_FAILING } from '../failures/alerts';
import { TRAFFIC_REGRESSION } from '../traffic/report';

export const WORK_STOPPED: AlertDefinition = {
  kind: 'work-stopped',
  about: 'subject',
  verdict: 'bad',
  goingBack: 'offered',
  silencedBy: [TASKS_FAILING],
  remindEvery: 'by-severity',
  ownCauses: {
    'queue-failing': { remedy: 'Find why the messages fail, and see when that began.', goingBack: 'offered' },
    'queue-stalled': { remedy: 'Find what the worker waits for, and see when it stopped.', goingBack: 'offered' },
  },
  sharesKind: true,
  cleared: 'is working through its queue again',
  advice:
    'Go back if the new revision is at fault, and then redrive any dead letters. If the service does not consume this queue, correct the tag watchdog:queues.',
};

/** The alerts that show a service's work going wrong. Each speaks for a mere suspicion. */
export const WORK_FAILING: readonly AlertDefinition[] = [TASKS_FAILING, TRAFFIC_REGRESSION, WORK_STOPPED];

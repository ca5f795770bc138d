/** Makes receivers into channels of the outbox. */

import type { AlertMessage } from '../alerts/alert';
import { asJointEnd } from '../alerts/joint-ends';
import { addressedTo, forEachTeam } from '../alerts/routing';
import { type Answer, DELIVERED } from '../core/delivery';
import type { Effect } from '../core/effects';
import type { Channel } from '../core/outbox';
import type { ReceiverRule } from '../core/settings/runtime';
import { messageId } from './format/ids';
import type { Site } from './format/presentation';
import type { Enqueue } from './queue/envelope';
import type { AwsCalls, DirectReceiver } from './receiver';

/** A message in the outbox is still sent if the receiver's least severity was raised after the message was added. */
function messageFor(receiver: ReceiverRule, message: AlertMessage): AlertMessage {
  return addressedTo(receiver, message) ?? message;
}

interface Connection {
  readonly address: string;
  readonly site: Site;
  readonly aws: AwsCalls;
  now(): number;
}

export function directChannel(
  receiver: DirectReceiver & ReceiverRule,
  { address, site, aws, now }: Connection,
): Channel {
  const { name, isRemote, renderMilestone } = receiver;
  const payloadsOf = (effect: Effect): unknown[] => {
    if (effect.type === 'message')
      return forEachTeam(messageFor(receiver, effect.message)).map((message) => receiver.render(message, site, now()));
    return effect.type === 'milestone' && renderMilestone ? [renderMilestone(effect, site)] : [];
  };
  return {
    name,
    isRemote,
    accepts(effect: Effect): boolean {
      if (effect.type === 'message') return addressedTo(receiver, effect.message) !== undefined;
      return effect.type === 'milestone' && renderMilestone !== undefined;
    },
    async deliver(effect: Effect): Promise<Answer> {
      let worst = DELIVERED;
      for (const payload of payloadsOf(effect)) {
        const answer = await receiver.send(payload, address, aws);
        if (answer.outcome === 'retry') return answer;
        if (answer.outcome === 'refused') worst = answer;
      }
      return worst;
    },
  };
}

export function queuedChannel(receiver: ReceiverRule, enqueue: Enqueue): Channel {
  const { name } = receiver;
  return {
    name,
    queues: true,
    accepts: (effect: Effect): boolean =>
      effect.type === 'message' &&
      addressedTo(receiver, effect.message) !== undefined &&
      asJointEnd(name, effect.message) !== undefined,
    async deliver(effect: Effect): Promise<Answer> {
      const message = effect.type === 'message' && asJointEnd(name, messageFor(receiver, effect.message));
      if (!message) return DELIVERED;
      await enqueue(name, { id: messageId(message), since: message.at, team: message.team, message });
      return DELIVERED;
    },
  };
}

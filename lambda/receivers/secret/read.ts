/** Reads a receiver's secret, or says why it cannot be read. AWS's message is only searched, and never quoted. */

import { type AddressKind, RetryError } from '../receiver';
import type { Addresses } from '../routes';
import { parseAddresses } from './addresses';

/** `owner` is the secret's account, if that is not the stack's. */
export async function readAddresses(
  reply: Promise<string | undefined>,
  kind: AddressKind,
  owner?: string,
): Promise<Addresses> {
  const secret = await reply.catch((error: Error) => {
    const cause = error.cause instanceof Error ? error.cause : error;
    throw new RetryError({
      reason: [`The secret could not be read: ${cause.name}.`, likelyCause(cause, owner)].filter(Boolean).join(' '),
      needsPerson: /NotFound|AccessDenied|Decryption|InvalidRequest|UnrecognizedClient/.test(cause.name),
    });
  });
  // A secret that was stored as binary comes as bytes.
  return parseAddresses(Buffer.from(secret ?? '').toString(), kind);
}

/** IAM's message names the kind of policy that denied. Secrets Manager's message about KMS does not. */
function likelyCause({ name, message }: Error, owner: string | undefined): string | undefined {
  if (/default KMS service key/i.test(message))
    return `Account ${owner} must encrypt it with a customer managed key, since aws/secretsmanager cannot be shared.`;
  if (!/AccessDenied|Decryption/.test(name)) return undefined;
  if (/(service|resource) control policy/.test(message)) return 'A policy of the organization denies it.';
  if (/identity-based policy|permissions boundary/.test(message))
    return "The Deliver function's role does not allow it. Look for a permissions boundary, or a change to the role.";
  if (name.includes('Decryption') || /\bKMS\b|kms:/.test(message))
    return `Most likely its KMS key${owner ? ` in account ${owner}` : ''} is disabled, or the key's policy does not allow kms:Decrypt to the Deliver function's role.`;
  return owner
    ? `Most likely its resource policy in account ${owner} does not allow secretsmanager:GetSecretValue to the Deliver function's role. A wrong ARN gets the same answer, so give the complete one.`
    : undefined;
}

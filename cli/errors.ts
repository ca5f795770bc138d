import { EXIT } from './exit-codes';

/** Its message is the whole of what the user is told. */
export class CliError extends Error {
  override readonly name = 'CliError';

  constructor(
    message: string,
    readonly exitCode: number = EXIT.error,
  ) {
    super(message);
  }
}

const ADVICE: readonly (readonly [RegExp, (message: string) => string])[] = [
  [
    /CredentialsProviderError|TokenProviderError/,
    (message) =>
      `No usable AWS credentials (${message.replace(/\.$/, '')}). Pass --profile, set AWS_PROFILE, or log in.`,
  ],
  [/Region is missing/, () => 'No AWS Region is set. Pass --region or set AWS_REGION.'],
  [
    /ExpiredToken|InvalidClientTokenId|UnrecognizedClient|InvalidSignature/,
    (message) => `AWS refused the credentials: ${message}`,
  ],
  [/AccessDenied|Unauthorized/, (message) => `Access denied: ${message}`],
  [
    /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|TimeoutError/,
    (message) => `AWS cannot be reached (${message}). Check the Region, the network and AWS_ENDPOINT_URL.`,
  ],
];

/** One line that names the cause, for any error. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof CliError) return error.message;
  const text = `${error.name} ${'code' in error ? error.code : ''} ${error.message}`;
  return ADVICE.find(([sign]) => sign.test(text))?.[1](error.message) ?? (error.message || error.name);
}

import { AwsError, type Location, type Permission, type ServiceModel } from './contracts';

/** Secrets Manager ends each ARN with six characters of its own. */
const SUFFIX = '-a1B2c3';

/** Secrets Manager, as far as reading the current text of a secret. */
export class Secrets implements ServiceModel {
  private readonly values = new Map<string, string>();
  private readonly prefix: string;

  constructor({ partition, region, account }: Location) {
    this.prefix = `arn:${partition}:secretsmanager:${region}:${account}:secret:`;
  }

  put(name: string, value: string): void {
    this.values.set(name, value);
  }

  delete(name: string): void {
    this.values.delete(name);
  }

  permissionsFor(operation: string, { SecretId }: Record<string, unknown>): Permission[] {
    if (operation !== 'GetSecretValue') throw new Error(`The model has no operation secretsmanager:${operation}`);
    return [{ action: 'secretsmanager:GetSecretValue', resource: this.identify(String(SecretId)).ARN }];
  }

  handle(_: string, { SecretId }: Record<string, unknown>): object {
    const secret = this.identify(String(SecretId));
    const SecretString = this.values.get(secret.Name);
    if (SecretString === undefined) {
      throw new AwsError('ResourceNotFoundException', "Secrets Manager can't find the specified secret.");
    }
    return { ...secret, SecretString, VersionStages: ['AWSCURRENT'] };
  }

  /** An id is a name, an ARN, or an ARN without its suffix. */
  private identify(id: string): { Name: string; ARN: string } {
    const Name = id.startsWith(this.prefix) ? id.slice(this.prefix.length).replace(new RegExp(`${SUFFIX}$`), '') : id;
    return { Name, ARN: `${this.prefix}${Name}${SUFFIX}` };
  }
}

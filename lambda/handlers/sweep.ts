import { sweep } from '../loop/sweep';
import { instrumented } from '../loop/telemetry';

export function handler(): Promise<void> {
  return instrumented(sweep);
}

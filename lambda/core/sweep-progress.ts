export const SWEEP_ITEM = 'sweep';

/** A page of one kind of subject in one cluster. */
export interface SweepPosition {
  readonly cluster: string;
  readonly step: number;
  readonly token?: string;
}

export interface SweepProgress {
  readonly ranAt: number;
  /** Where the next run carries on, in an account too large for one. */
  readonly position?: SweepPosition;
  /** A few of the things that the last run could not read. */
  readonly failures: readonly string[];
}

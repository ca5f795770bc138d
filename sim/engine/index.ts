export { startEngine } from './engine';
export { synthesize } from './synthesize';
export type * from './types';

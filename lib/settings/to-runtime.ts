import type { RuntimeSettings } from '../../lambda/core/settings/runtime';
import { DEFAULT_TIMING, TIMING_READERS } from '../../lambda/core/settings/timing';
import type { Settings } from './table';

export function runtimeSettings(settings: Settings): RuntimeSettings {
  const timing = Object.fromEntries(Object.entries(settings).filter(([name]) => name in TIMING_READERS));
  return { timing: { ...DEFAULT_TIMING, ...timing }, retention: settings.retention };
}

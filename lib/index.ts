export { EcsWatchdog } from './ecs-watchdog';
export type { DurationSetting, EcsWatchdogProps } from './props';
export type { Severity } from './settings/channels';
export { SettingsError } from './settings/error';
export { EcsWatchdogStack, type EcsWatchdogStackProps } from './stack';

/** Lists every wrong setting at once, so that one more synth is enough. */
export class SettingsError extends Error {
  override readonly name = 'SettingsError';

  constructor(readonly problems: readonly string[]) {
    const heading = `EcsWatchdog has ${problems.length === 1 ? 'a wrong setting' : `${problems.length} wrong settings`}:`;
    super([heading, ...problems.map((problem) => `  - ${problem}`)].join('\n'));
  }
}

/** Something that AWS might accept, but that the engine would have to guess at. */
export class UnsupportedError extends Error {
  constructor(what: string) {
    super(`The local engine does not support ${what}`);
  }
}

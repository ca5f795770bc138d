export async function report(_service: string | undefined, _options: object): Promise<void> {}

export async function doctor(_service: string | undefined, _options: object): Promise<void> {}

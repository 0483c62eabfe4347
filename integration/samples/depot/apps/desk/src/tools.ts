import * as lengths from '@depot/units/length'

export const tools: Record<string, { millimetres: number } | ((first: never, second: never) => unknown)> = lengths

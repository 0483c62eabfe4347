import type { Move } from '@depot/stock'

declare global {
  interface Clerk {
    pending?: Move
  }
}

export function isBusy(clerk: Clerk): boolean {
  return clerk.pending !== undefined
}

import type { Shelf } from './shelf'

export interface Move {
  from: Shelf
  to: Shelf
}

export function carry(move: Move): boolean {
  const crate = move.from.crates.pop()
  return crate !== undefined && move.to.take(crate)
}

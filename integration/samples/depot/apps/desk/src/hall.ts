import { crateOf, Shelf } from '@depot/stock'
import { lengths } from '@depot/units'

export function firstShelf(): Shelf {
  const shelf = new Shelf(lengths.metres(2))
  shelf.take(crateOf('nails', 12))
  return shelf
}

export const spare = new Shelf(lengths.HAND)

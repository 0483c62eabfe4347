import { heavier, WEIGHTLESS } from '@depot/units'
import { fits, type Length } from '@depot/units/length'
import type { Crate } from '../crate'
import limits from '../limits.json'

export class Shelf {
  readonly crates: Crate[] = []

  constructor(private readonly clearance: Length) {}

  take(crate: Crate): boolean {
    const hasRoom = fits(crate.height, this.clearance) && this.crates.length < limits.crates
    return hasRoom && this.crates.push(crate) > 0
  }

  load() {
    return this.crates.map((crate) => crate.mass).reduce(heavier, WEIGHTLESS)
  }
}

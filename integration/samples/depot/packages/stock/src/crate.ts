import { kilograms, lengths, showMass, type Mass } from '@depot/units'

export class Crate {
  height = lengths.metres(0.5)

  constructor(
    readonly name: string,
    readonly mass: Mass,
  ) {}

  describe(): string {
    return showMass(this.mass)
  }
}

export function crateOf(name: string, weight: number) {
  return new Crate(name, kilograms(weight))
}

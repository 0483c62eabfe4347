import { carry, kg, label, limits } from '@depot/stock'
import { round } from '@depot/units'
import { audit } from '#desk/audit'
import './greeting'
import { firstShelf, spare } from './hall'
import { sign } from './signs'
import { isBusy } from './urgency'

export function main(clerk: Clerk): number {
  if (!isBusy(clerk) && carry({ from: firstShelf(), to: spare })) {
    spare.crates.map(label).forEach(announce)
  }
  announce(audit())
  sign(clerk)
  return round(spare.load().grams / kg(limits.kilograms).grams, 2)
}

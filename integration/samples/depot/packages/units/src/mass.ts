import { roundTo } from './rounding'

export interface Mass {
  grams: number
}

export const WEIGHTLESS: Mass = { grams: 0 }

export function kilograms(count: number): Mass {
  return { grams: count * 1000 }
}

export function heavier(one: Mass, other: Mass) {
  return { grams: one.grams + other.grams }
}

export function showMass(mass: Mass): string {
  return `${roundTo(mass.grams / 1000, 1)} kg`
}

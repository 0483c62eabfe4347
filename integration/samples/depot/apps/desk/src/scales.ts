import * as masses from '@depot/units/mass'

type Scales = Record<'kilograms' | 'showMass' | 'heavier', (...all: never[]) => unknown>

export const scales: Scales = masses

export * from './mass'
export * as lengths from './length'
export { roundTo as round, type Rounding } from './rounding'

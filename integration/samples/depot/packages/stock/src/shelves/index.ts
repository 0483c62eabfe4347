export * from './shelf'
export * from './moves'

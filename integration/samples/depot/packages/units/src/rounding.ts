export enum Rounding {
  Nearest,
  Up,
}

export function roundTo(value: number, digits: number, way = Rounding.Nearest): number {
  const scale = 10 ** digits
  return (way === Rounding.Up ? Math.ceil(value * scale) : Math.round(value * scale)) / scale
}
